package tarn.query.engine.join.side;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Expr;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;

/** Collects right blocks for as long as the budget has room for them and their index. */
public final class BuildCollector implements AutoCloseable {
    /** Keeps the index's arrays, which are a few times as long, within the range of an int. */
    private static final int MAX_ROWS = 1 << 27;

    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final List<Block> blocks = new ArrayList<>();
    private final long indexBytesPerRow;
    private int rows;

    public BuildCollector(long indexBytesPerRow) {
        this.indexBytesPerRow = indexBytesPerRow;
    }

    /** Adds a block unless memory is short. The first one is always added, so that a join can go on. */
    public boolean tryAdd(Block block) {
        if (blocks.isEmpty()) {
            add(block);
        } else if (rows < MAX_ROWS && memory.tryGrow(bytesFor(block))) {
            keep(block);
        } else {
            return false;
        }
        return true;
    }

    /** Adds a block however short memory is. */
    public void add(Block block) {
        memory.growBuffer(bytesFor(block));
        keep(block);
    }

    public int rows() {
        return rows;
    }

    long bytes() {
        return memory.bytes();
    }

    private void keep(Block block) {
        blocks.add(block);
        rows += block.rows();
    }

    /** The blocks are copied into one, and released before the index is built. */
    private long bytesFor(Block block) {
        long bytes = BlockOps.heapBytes(block, blocks.isEmpty() ? null : blocks.get(blocks.size() - 1));
        return bytes + Math.max(bytes, indexBytesPerRow * block.rows());
    }

    /** Joins the blocks into one. Its memory stays reserved until this is closed. */
    public BuildRows build(List<Expr.Ref> columns) {
        BuildRows built = new BuildRows(columns, blocks);
        blocks.clear();
        return built;
    }

    /** Hands the blocks over, and releases their memory. Returns whether the sink wanted all of them. */
    public boolean drainTo(BlockSink sink) {
        boolean wanted = RowSource.of(blocks).pushTo(sink);
        close();
        return wanted;
    }

    /** Releases all memory. Blocks may then be added again. */
    @Override
    public void close() {
        blocks.clear();
        rows = 0;
        memory.shrink(memory.bytes());
    }
}
