package tarn.query.engine.join;

import java.util.List;
import tarn.api.data.BlockSink;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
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
        PlanNode right = new SubqueryReducer(node).reduceRight();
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
            join(node, left, few::drainTo, context, sink);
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
}
