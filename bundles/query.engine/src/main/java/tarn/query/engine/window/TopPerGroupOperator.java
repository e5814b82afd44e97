package tarn.query.engine.window;

import org.jspecify.annotations.Nullable;
import tarn.api.data.BlockSink;
import tarn.api.plan.TopPerGroupNode;
import tarn.api.query.GroupLimit;
import tarn.columns.top.HashGroupLimiter;
import tarn.columns.top.SortedGroupLimiter;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Keeps the first rows of each group. Whenever the groups outgrow memory, their rows so far go to a sort on disk. */
public final class TopPerGroupOperator implements Operator {
    private final TopPerGroupNode node;
    private final OperatorContext context;
    private final KeyColumns columns;
    private @Nullable HashGroupLimiter inMemory;
    private boolean spilled;

    public TopPerGroupOperator(TopPerGroupNode node, OperatorContext context) {
        this.node = node;
        this.context = context;
        columns = new KeyColumns(node.input(), node.keys(), node.order());
    }

    @Override
    public void run(BlockSink sink) {
        if (node.limit() < 1) {
            return;
        }
        GroupLimit top = new GroupLimit(columns.partition(), columns.order(), node.limit(), node.withTies());
        int width = node.columns().size();
        BlockSink output =
                block -> sink.accept(BlockOps.of(block.rows(), block.vectors().subList(0, width)));
        try (SortedGroupLimiter sorted = new SortedGroupLimiter(top)) {
            context.run(node.input(), block -> {
                inMemory = inMemory == null ? new HashGroupLimiter(top, columns.values()) : inMemory;
                inMemory.add(columns.extend(block));
                if (!StateBudget.hasRoomToDouble(inMemory.heapBytes())) {
                    spilled = true;
                    flush(sorted::add);
                }
                return true;
            });
            flush(spilled ? sorted::add : output);
            if (spilled) {
                sorted.finish(block -> {
                    context.cancellation().check();
                    return output.accept(block);
                });
                context.count("spilled bytes", sorted.spilledBytes());
            }
        } finally {
            if (inMemory != null) {
                inMemory.close();
            }
        }
    }

    private void flush(BlockSink sink) {
        if (inMemory != null) {
            inMemory.finish(sink);
            inMemory.close();
            inMemory = null;
        }
    }
}
