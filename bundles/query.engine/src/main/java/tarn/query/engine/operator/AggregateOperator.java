package tarn.query.engine.operator;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.FilterNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.WindowNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.SpillingAggregation;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.kit.concurrent.ParallelRunner;

/** Groups plain rows, or merges partial groups. */
public record AggregateOperator(AggregateNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        List<Expr> partial =
                Stream.concat(node.keys().stream(), node.states().stream()).toList();
        try (SpillingAggregation groups =
                new SpillingAggregation(new Fragment.Group(node.keys(), node.aggregates()), context.cancellation())) {
            readInput(block -> {
                if (node.states().isEmpty()) {
                    groups.add(block);
                } else {
                    groups.merge(ExpressionEvaluator.project(partial, block));
                }
            });
            groups.pushResults(sink);
            if (groups.spilledBytes() > 0) {
                context.count("spilled bytes", groups.spilledBytes());
            }
        }
    }

    /** A join or a window takes about as long as grouping its rows, so it gets a core of its own. */
    private void readInput(Consumer<Block> consumer) {
        if (ParallelRunner.MAX_WORKERS > 1 && node.states().isEmpty() && isCostly(node.input())) {
            try (OperatorContext.BlockCursor input = context.open(node.input())) {
                input.forEachRemaining(consumer);
            }
        } else {
            context.run(node.input(), block -> {
                consumer.accept(block);
                return true;
            });
        }
    }

    private static boolean isCostly(PlanNode input) {
        if (input instanceof ProjectNode || input instanceof FilterNode) {
            return isCostly(input.inputs().get(0));
        }
        return input instanceof WindowNode
                || input instanceof AsOfJoinNode
                || (input instanceof JoinNode join && !join.lateral());
    }
}
