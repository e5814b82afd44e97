package tarn.query.engine.join.asof;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.AsOfJoinNode;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.join.side.BuildRows;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Runs an as-of join. It reads the first left rows before it opens the right side, so that it can narrow that. */
public final class AsOfJoinOperator implements Operator {
    /** A left side up to this size is known in full before the right side is read. */
    private static final long MAX_HELD_BYTES = 1 << 20;

    private final AsOfJoinNode node;
    private final OperatorContext context;
    private final List<Block> held = new ArrayList<>();
    private long heldBytes;
    private OperatorContext.@Nullable BlockCursor right;
    private @Nullable AsOfMerge merge;

    public AsOfJoinOperator(AsOfJoinNode node, OperatorContext context) {
        this.node = node;
        this.context = context;
    }

    @Override
    public void run(BlockSink sink) {
        try {
            boolean wanted = context.run(node.left(), block -> {
                if (merge != null) {
                    return merge.accept(block);
                }
                held.add(block);
                heldBytes += BlockOps.heapBytes(block);
                return heldBytes <= MAX_HELD_BYTES || startMerge(false, sink);
            });
            if (wanted && (held.isEmpty() || startMerge(true, sink)) && merge != null) {
                merge.finish();
            }
        } finally {
            if (merge != null) {
                merge.close();
            }
            if (right != null) {
                right.close();
            }
        }
    }

    private boolean startMerge(boolean leftHasEnded, BlockSink sink) {
        Block left = new BuildRows(node.left().columns(), held).block();
        right = context.open(new AsOfNarrowing(node, context).narrowRight(left, leftHasEnded));
        merge = new AsOfMerge(node, right, 0, context, sink);
        boolean wanted = RowSource.of(held).pushTo(merge);
        held.clear();
        return wanted;
    }
}
