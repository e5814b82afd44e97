package tarn.query.engine.operator;

import tarn.api.data.BlockSink;
import tarn.api.plan.LimitNode;

/** Applies OFFSET and LIMIT, and then stops its input. */
public record LimitOperator(LimitNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        context.run(node.input(), new RowRangeSink(node.offset(), node.limit(), sink));
    }
}
