package tarn.query.engine.setop;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.SetOperationNode;
import tarn.api.plan.SetOperationNode.SetOperator;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.expression.Expressions;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Runs UNION, INTERSECT or EXCEPT. All but UNION ALL group the rows of their inputs, and so spill as groups do. */
public record SetOperationOperator(SetOperationNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        if (node.operator() != SetOperator.UNION) {
            group(2, counts -> pushCopies(counts, sink));
        } else if (!node.all()) {
            group(0, sink);
        } else {
            for (PlanNode input : node.inputs()) {
                if (!context.run(input, sink)) {
                    return;
                }
            }
        }
    }

    /** Pushes each distinct row, with the number of times that each of the first few inputs has it. */
    private void group(int counted, BlockSink sink) {
        List<PlanNode> inputs = node.inputs();
        int width = node.columns().size();
        List<Expr.Ref> columns = IntStream.range(0, width + counted)
                .mapToObj(i -> new Expr.Ref(
                        Integer.toString(i), i < width ? node.columns().get(i).type() : ColumnType.INT))
                .toList();
        List<Expr> keys = List.copyOf(columns.subList(0, width));
        List<Aggregate> counts = columns.stream()
                .skip(width)
                .map(side -> new Aggregate(Aggregate.Kind.COUNT, side, null))
                .toList();
        OptionalInt time = TimeSlicedGrouping.findTime(inputs);
        if (time.isPresent()) {
            try (TimeSlicedGrouping slices = new TimeSlicedGrouping(new Fragment.Group(keys, counts), context)) {
                for (int i = 0; i < inputs.size(); i++) {
                    slices.open(inputs.get(i), time.getAsInt(), valuesOf(i, counted));
                }
                slices.pushResults(sink);
            }
            return;
        }
        List<PlanNode> tagged = IntStream.range(0, inputs.size())
                .<PlanNode>mapToObj(i -> new ProjectNode(
                        inputs.get(i),
                        valuesOf(i, counted),
                        Expressions.concat(inputs.get(i).columns(), columns.subList(width, columns.size()))))
                .toList();
        PlanNode rows = new SetOperationNode(SetOperator.UNION, true, tagged, columns);
        context.run(new AggregateNode(rows, keys, counts, List.of(), columns), sink);
    }

    /** An input's columns, and then one for each counted input, which is null unless it is this one. */
    private List<Expr> valuesOf(int input, int counted) {
        List<Expr> values = new ArrayList<>(node.inputs().get(input).columns());
        for (int i = 0; i < counted; i++) {
            values.add(new Expr.Literal(ColumnType.INT, i == input ? 1L : null));
        }
        return values;
    }

    private boolean pushCopies(Block counts, BlockSink sink) {
        int width = node.columns().size();
        long[] first = VectorOps.longs(counts.vectors().get(width));
        long[] second = VectorOps.longs(counts.vectors().get(width + 1));
        Block values = BlockOps.of(counts.rows(), counts.vectors().subList(0, width));
        int[] rows = new int[node.all() ? BlockOps.maxRowsFor(width) : counts.rows()];
        int count = 0;
        for (int row = 0; row < counts.rows(); row++) {
            for (long copies = copies(first[row], second[row]); copies > 0; copies--) {
                rows[count++] = row;
                if (count == rows.length) {
                    if (!sink.accept(BlockOps.take(values, rows, count))) {
                        return false;
                    }
                    count = 0;
                }
            }
        }
        return sink.accept(BlockOps.take(values, rows, count));
    }

    private long copies(long inFirst, long inSecond) {
        long first = node.all() ? inFirst : Math.min(1, inFirst);
        return node.operator() == SetOperator.INTERSECT ? Math.min(first, inSecond) : first - inSecond;
    }
}
