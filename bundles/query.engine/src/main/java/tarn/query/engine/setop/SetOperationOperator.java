package tarn.query.engine.setop;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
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
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Runs UNION, INTERSECT or EXCEPT. All but UNION ALL group the rows of their inputs, and so spill as groups do. */
public record SetOperationOperator(SetOperationNode node, OperatorContext context) implements Operator {
    /** Of these two columns, a row has a value in that of its input. */
    private static final List<Expr.Ref> SIDES =
            List.of(new Expr.Ref("#in first", ColumnType.INT), new Expr.Ref("#in second", ColumnType.INT));

    @Override
    public void run(BlockSink sink) {
        List<PlanNode> inputs = node.all()
                ? node.inputs()
                : node.inputs().stream().map(DistinctPlans::withFewerDuplicates).toList();
        if (node.operator() != SetOperator.UNION) {
            context.run(countOnEachSide(inputs), counts -> pushCopies(counts, sink));
        } else if (!node.all()) {
            context.run(DistinctPlans.distinct(unionAll(inputs, node.columns())), sink);
        } else {
            for (PlanNode input : inputs) {
                if (!context.run(input, sink)) {
                    return;
                }
            }
        }
    }

    private static PlanNode unionAll(List<PlanNode> inputs, List<Expr.Ref> columns) {
        return new SetOperationNode(SetOperator.UNION, true, inputs, columns);
    }

    /** Each distinct row, with the number of times that the first and the second input have it. */
    private PlanNode countOnEachSide(List<PlanNode> inputs) {
        List<Expr.Ref> columns =
                Stream.concat(node.columns().stream(), SIDES.stream()).toList();
        List<PlanNode> tagged = new ArrayList<>();
        for (PlanNode input : inputs) {
            List<Expr> values = new ArrayList<>(input.columns());
            values.add(new Expr.Literal(ColumnType.INT, tagged.isEmpty() ? 1L : null));
            values.add(new Expr.Literal(ColumnType.INT, tagged.isEmpty() ? null : 1L));
            tagged.add(new ProjectNode(
                    input,
                    values,
                    Stream.concat(input.columns().stream(), SIDES.stream()).toList()));
        }
        List<Aggregate> counts = SIDES.stream()
                .map(side -> new Aggregate(Aggregate.Kind.COUNT, side, null))
                .toList();
        return new AggregateNode(unionAll(tagged, columns), List.copyOf(node.columns()), counts, List.of(), columns);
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
