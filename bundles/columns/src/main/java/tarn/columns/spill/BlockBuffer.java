package tarn.columns.spill;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;

/** Blocks kept for reading again, in order: in memory while the budget allows, and then on disk. Not thread-safe. */
public final class BlockBuffer implements Iterable<Block>, AutoCloseable {
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final List<Block> inMemory = new ArrayList<>();
    private @Nullable SpillFile file;
    private long rows;

    public void add(Block block) {
        rows += block.rows();
        if (file == null
                && memory.tryGrow(
                        BlockOps.heapBytes(block, inMemory.isEmpty() ? null : inMemory.get(inMemory.size() - 1)))) {
            inMemory.add(block);
            return;
        }
        spill().write(block);
    }

    /** Moves the blocks to disk, where later ones go too. No iterator may be in use. */
    public SpillFile spill() {
        if (file == null) {
            file = new SpillFile();
            inMemory.forEach(file::write);
            inMemory.clear();
            memory.close();
        }
        return file;
    }

    /** The bytes written to disk, also after closing. */
    public long spilledBytes() {
        return file == null ? 0 : file.bytes();
    }

    public long rows() {
        return rows;
    }

    @Override
    public Iterator<Block> iterator() {
        return file == null ? inMemory.iterator() : file.iterator();
    }

    @Override
    public void close() {
        inMemory.clear();
        memory.close();
        if (file != null) {
            file.close();
        }
    }
}
