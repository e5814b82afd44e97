package tarn.query.engine.join;

import java.util.List;
import tarn.api.data.BlockSink;
import tarn.api.plan.JoinNode;
import tarn.api.plan.LimitNode;
import tarn.api.plan.PlanNode;
import tarn.columns.expression.Expressions;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;
import tarn.query.engine.setop.DistinctPlans;

/** Runs a join that is not lateral. */
public record JoinOperator(JoinNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        ProbeSide left = filters -> RowSource.of(RuntimeFilter.applyAll(filters.get(), node.left()), context);
        join(node, left, RowSource.of(reduceRight(), context), context, sink);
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
        if (!node.kind().testsExistence() || node.condition() != null) {
            return right;
        }
        if (!hasTest(node)) {
            return node.keys().isEmpty() ? new LimitNode(right, 0, 1) : DistinctPlans.distinct(right);
        }
        return DistinctPlans.distinct(right);
    }
}
