package tarn.columns.top;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Expr;
import tarn.api.query.GroupLimit;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;

/**
 * Passes on the first rows of each group, and perhaps others: when memory runs short, it passes on what it has and
 * starts afresh. Not thread-safe.
 */
public final class PartialGroupLimiter implements BlockSink, AutoCloseable {
    private final GroupLimit top;
    private final List<Expr> columns;
    private final BlockSink overflow;
    private @Nullable HashGroupLimiter inMemory;
    private boolean overflowed;

    /**
     * Makes an empty one.
     *
     * @param columns the expressions that give the blocks' columns
     * @param overflow takes the rows that are passed on early
     */
    public PartialGroupLimiter(GroupLimit top, List<Expr> columns, BlockSink overflow) {
        this.top = top;
        this.columns = columns;
        this.overflow = overflow;
    }

    @Override
    public boolean accept(Block block) {
        // A slice at a time, so that the state cannot grow by much between two checks.
        for (int from = 0; from < block.rows(); from += BlockOps.MAX_ROWS) {
            inMemory = inMemory == null ? new HashGroupLimiter(top, columns) : inMemory;
            inMemory.add(block, from, Math.min(block.rows(), from + BlockOps.MAX_ROWS));
            if (!MemoryBudget.hasRoomFor(inMemory.heapBytes())) {
                overflowed = true;
                if (!flush(overflow)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Whether rows were passed on early. If not, {@link #flush} gives exactly the first rows. */
    public boolean overflowed() {
        return overflowed;
    }

    /** Pushes the rows that it holds, and returns whether the sink wants more. */
    public boolean flush(BlockSink sink) {
        try {
            return inMemory == null || inMemory.finish(sink);
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        if (inMemory != null) {
            inMemory.close();
            inMemory = null;
        }
    }
}
