package tarn.query.engine.join;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.ValuesNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.columns.filter.RowFilter;
import tarn.columns.spill.BlockBuffer;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.join.side.ColumnSubset;
import tarn.query.engine.join.side.JoinBlocks;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.OperatorContext;

/**
 * Computes a mark with three values from joins that each only ask whether a match exists. The first asks if the test is
 * true for some row, and so uses the test's equalities as keys and its inequalities as ranges. The others ask if it is
 * null. A comparison is null only if a side is, so they need only the right rows, or the left rows, that hold a null.
 */
final class MarkJoin {
    private final JoinNode node;
    private final JoinNode.Mark mark;
    private final OperatorContext context;
    private final ColumnSubset leftOutput;
    private final int width;
    private final List<Expr.Ref> columns;

    /** The left rows with the answers so far. */
    private RowSource answered;

    MarkJoin(JoinNode node, RowSource left, OperatorContext context) {
        this.node = node;
        this.mark = Objects.requireNonNull(node.mark());
        this.context = context;
        columns = new ArrayList<>(node.left().columns());
        width = columns.size();
        leftOutput = ColumnSubset.without(node.left(), node.omitted());
        answered = left;
    }

    /** The parts of a mark's test, if each of them compares the two sides. */
    static Optional<List<JoinComparison>> comparisonsOf(JoinNode node) {
        List<Expr> parts =
                Expressions.conjuncts(Objects.requireNonNull(node.mark()).test());
        List<JoinComparison> comparisons = parts.stream()
                .flatMap(part -> JoinComparison.of(
                        part, node.left().columns(), node.right().columns())
                        .stream())
                .toList();
        return comparisons.size() == parts.size() ? Optional.of(comparisons) : Optional.empty();
    }

    /** Returns whether the sink wanted all rows. */
    boolean run(RowSource right, BlockSink sink) {
        try (BlockBuffer rightRows = new BlockBuffer()) {
            right.pushTo(block -> {
                rightRows.add(block);
                return true;
            });
            RowSource all = RowSource.of(rightRows);
            Expr notTrue = Expr.test(Op.NOT, askIfExists(all, List.of(mark.test())));
            Expr isNull = Expr.test(Op.IS_NULL, mark.test());
            comparisonsOf(node)
                    .ifPresentOrElse(
                            comparisons -> {
                                Expr stillNull = comparisons.size() == 1 ? Expressions.TRUE : isNull;
                                askIfExists(
                                        filter(all, anyNull(comparisons, JoinComparison::right)),
                                        List.of(notTrue, stillNull));
                                askIfExists(
                                        all, List.of(anyNull(comparisons, JoinComparison::left), notTrue, stillNull));
                            },
                            () -> askIfExists(all, List.of(notTrue, isNull)));
            return answered.pushTo(block -> sink.accept(combineAnswers(block)));
        }
    }

    /** Adds a column that says whether some row meets these conditions as well as the join's own, and returns it. */
    private Expr.Ref askIfExists(RowSource right, List<Expr> conditions) {
        List<Expr> all = new ArrayList<>(Expressions.conjuncts(node.condition()));
        all.addAll(conditions);
        Expr.Ref answer = new Expr.Ref(mark.column().name() + ".exists" + columns.size(), ColumnType.BOOL);
        JoinNode exists = new JoinNode(
                JoinKind.MARK,
                new ValuesNode(List.of(), List.copyOf(columns)),
                node.right(),
                node.keys(),
                Expressions.and(all),
                new JoinNode.Mark(Expressions.TRUE, answer),
                false);
        ProbeSide left = ProbeSide.of(answered);
        answered = sink -> new HashJoin(exists, context, sink).run(left, right);
        columns.add(answer);
        return answer;
    }

    private static Expr anyNull(List<JoinComparison> comparisons, Function<JoinComparison, Expr> side) {
        List<Expr> tests = comparisons.stream()
                .map(comparison -> Expr.test(Op.IS_NULL, side.apply(comparison)))
                .toList();
        return tests.size() == 1 ? tests.get(0) : new Expr.Call(Op.OR, ColumnType.BOOL, tests);
    }

    private static RowSource filter(RowSource rows, Expr condition) {
        RowFilter filter = new RowFilter(condition);
        return sink -> rows.pushTo(block -> {
            Block kept = filter.apply(block);
            return kept.rows() == 0 || sink.accept(kept);
        });
    }

    private Block combineAnswers(Block block) {
        boolean[] nulls = new boolean[block.rows()];
        for (Vector answer : block.vectors().subList(width + 1, columns.size())) {
            long[] values = VectorOps.longs(answer);
            for (int row = 0; row < nulls.length; row++) {
                nulls[row] |= values[row] != 0;
            }
        }
        Vector marks = new Vector.Longs(
                ColumnType.BOOL,
                VectorOps.longs(block.vectors().get(width)),
                VectorOps.anyTrue(nulls, 0, nulls.length) ? nulls : null);
        return JoinBlocks.withColumn(leftOutput.of(block), mark.column(), marks);
    }
}
