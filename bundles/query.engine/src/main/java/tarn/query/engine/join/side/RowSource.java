package tarn.query.engine.join.side;

import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.PlanNode;
import tarn.query.engine.operator.OperatorContext;

/** The rows of one side of a join, in blocks that are named by its columns. */
@FunctionalInterface
public interface RowSource {
    /** Pushes the blocks, and returns whether the sink wanted all of them. */
    boolean pushTo(BlockSink sink);

    static RowSource of(Iterable<Block> blocks) {
        return sink -> {
            for (Block block : blocks) {
                if (!sink.accept(block)) {
                    return false;
                }
            }
            return true;
        };
    }

    static RowSource of(PlanNode node, OperatorContext context) {
        return sink -> context.run(node, sink);
    }
}
