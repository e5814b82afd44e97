package tarn.query.engine.window;

import tarn.api.data.BlockSink;
import tarn.api.plan.TopPerGroupNode;
import tarn.api.query.GroupLimit;
import tarn.columns.top.PartialGroupLimiter;
import tarn.columns.top.SortedGroupLimiter;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Keeps the first rows of each group. Whenever the groups outgrow memory, their rows so far go to a sort on disk. */
public record TopPerGroupOperator(TopPerGroupNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        if (node.limit() < 1) {
            return;
        }
        KeyColumns columns = new KeyColumns(node.input(), node.keys(), node.order());
        GroupLimit top = new GroupLimit(columns.partition(), columns.order(), node.limit(), node.withTies());
        int width = node.columns().size();
        BlockSink output = block -> {
            context.cancellation().check();
            return sink.accept(BlockOps.of(block.rows(), block.vectors().subList(0, width)));
        };
        try (SortedGroupLimiter sorted = new SortedGroupLimiter(top);
                PartialGroupLimiter hashed = new PartialGroupLimiter(top, columns.values(), sorted::add)) {
            context.run(node.input(), block -> hashed.accept(columns.extend(block)));
            if (hashed.overflowed()) {
                hashed.flush(sorted::add);
                sorted.finish(output);
                context.count("spilled bytes", sorted.spilledBytes());
            } else {
                hashed.flush(output);
            }
        }
    }
}
