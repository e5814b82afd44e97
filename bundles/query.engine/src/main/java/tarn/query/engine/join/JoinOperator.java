package tarn.query.engine.join;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.LimitNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.SortKey;
import tarn.api.plan.TopPerGroupNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.query.engine.join.filter.RuntimeFilter;
import tarn.query.engine.join.side.BuildCollector;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Runs a join that is not lateral. */
public record JoinOperator(JoinNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        ProbeSide left = filters -> RowSource.of(RuntimeFilter.applyAll(filters.get(), node.left()), context);
        PlanNode right = reduceRight();
        TimeBand band = hasTest(node)
                ? null
                : TimeBand.of(node.withInputs(List.of(node.left(), right))).orElse(null);
        if (band == null) {
            join(node, left, RowSource.of(right, context), context, sink);
        } else if (!joinIfSmall(left, right, sink)) {
            new TimeMergeJoin(node, band, context, sink).run();
        }
    }

    /** A few right rows narrow the left side's scan better than a merge does, and need no order. */
    private boolean joinIfSmall(ProbeSide left, PlanNode right, BlockSink sink) {
        try (BuildCollector few = new BuildCollector(0)) {
            if (!context.run(right, block -> few.tryAdd(block) && few.rows() < TimeMergeJoin.MIN_RIGHT_ROWS)) {
                return false;
            }
            RowSource collected = rows -> {
                few.drainTo(rows::accept);
                return true;
            };
            join(node, left, collected, context, sink);
            return true;
        }
    }

    /** Joins rows that have the columns of a node's inputs. Returns whether the sink wanted all of the result. */
    public static boolean join(
            JoinNode node, ProbeSide left, RowSource right, OperatorContext context, BlockSink sink) {
        return hasTest(node)
                ? new MarkJoin(node, left.rows(List::of), context).run(right, sink)
                : new HashJoin(node, context, sink).run(left, right);
    }

    /** Whether it is a mark for IN, ANY or ALL, and not for EXISTS. */
    public static boolean hasTest(JoinNode node) {
        return node.mark() != null && !node.mark().test().equals(Expressions.TRUE);
    }

    /** The right side without rows that cannot change the answer of a subquery. */
    private PlanNode reduceRight() {
        PlanNode right = node.right();
        if (!node.kind().testsExistence()) {
            return right;
        }
        List<Expr> parts = new ArrayList<>(Expressions.conjuncts(node.condition()));
        if (node.mark() != null) {
            parts.addAll(Expressions.conjuncts(node.mark().test()));
        }
        List<Expr> groups = new ArrayList<>();
        node.keys().forEach(key -> groups.add(key.right()));
        List<JoinComparison> inequalities = new ArrayList<>();
        List<Expr.Ref> leftColumns = node.left().columns();
        parts.removeIf(part -> JoinComparison.readsOnly(part, leftColumns));
        for (Expr part : parts) {
            JoinComparison comparison =
                    JoinComparison.of(part, leftColumns, right.columns()).orElse(null);
            if (comparison == null || !comparison.exact()) {
                return right;
            } else if (comparison.op() == Op.EQUAL) {
                groups.add(comparison.right());
            } else {
                inequalities.add(comparison);
            }
        }
        if (inequalities.isEmpty()) {
            return groups.isEmpty() ? new LimitNode(right, 0, 1) : withoutDuplicates(right);
        }
        return inequalities.size() == 1 ? decidingRows(groups, inequalities.get(0)) : right;
    }

    /** Few rows share a time, so grouping by one would cost more than it saves. */
    private static PlanNode withoutDuplicates(PlanNode rows) {
        List<Expr.Ref> columns = rows.columns();
        return rows instanceof AggregateNode
                        || columns.stream().anyMatch(column -> column.type() == ColumnType.TIMESTAMP)
                ? rows
                : new AggregateNode(rows, List.copyOf(columns), List.of(), List.of(), columns);
    }

    /** Of each group, {@code <>} needs one row for each value. The others need the least or greatest, and a null. */
    private PlanNode decidingRows(List<Expr> groups, JoinComparison inequality) {
        Expr value = inequality.right();
        List<Expr> keys = Expressions.concat(
                groups, List.of(inequality.op() == Op.NOT_EQUAL ? value : Expr.test(Op.IS_NULL, value)));
        return new TopPerGroupNode(
                node.right(), keys, List.of(new SortKey(value, !inequality.leftIsGreater(), true)), 1, false);
    }
}
