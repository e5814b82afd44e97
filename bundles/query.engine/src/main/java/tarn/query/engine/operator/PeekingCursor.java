package tarn.query.engine.operator;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.columns.vector.BlockOps;

/** The blocks of a running node, of which the next can be looked at, and taken in part. */
public final class PeekingCursor implements OperatorContext.BlockCursor {
    private final OperatorContext.BlockCursor blocks;
    private @Nullable Block head;

    public PeekingCursor(OperatorContext.BlockCursor blocks) {
        this.blocks = blocks;
    }

    @Override
    public boolean hasNext() {
        return head != null || blocks.hasNext();
    }

    public Block peek() {
        if (head == null) {
            head = blocks.next();
        }
        return head;
    }

    /** The first rows of the next block. Its others come next. */
    public Block take(int rows) {
        Block block = peek();
        head = rows == block.rows() ? null : BlockOps.slice(block, rows, block.rows());
        return BlockOps.slice(block, 0, rows);
    }

    @Override
    public Block next() {
        return take(peek().rows());
    }

    @Override
    public void close() {
        blocks.close();
    }
}
