package tarn.query.engine.operator;

import java.util.List;
import java.util.stream.Stream;
import tarn.api.data.BlockSink;
import tarn.api.plan.AggregateNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.SpillingAggregation;
import tarn.columns.expression.ExpressionEvaluator;

/** Groups plain rows, or merges partial groups. */
public record AggregateOperator(AggregateNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        List<Expr> partial =
                Stream.concat(node.keys().stream(), node.states().stream()).toList();
        try (SpillingAggregation groups =
                new SpillingAggregation(new Fragment.Group(node.keys(), node.aggregates()), context.cancellation())) {
            context.run(node.input(), block -> {
                if (node.states().isEmpty()) {
                    groups.add(block);
                } else {
                    groups.merge(ExpressionEvaluator.project(partial, block));
                }
                return true;
            });
            groups.pushResults(sink);
            if (groups.spilledBytes() > 0) {
                context.count("spilled bytes", groups.spilledBytes());
            }
        }
    }
}
