package tarn.columns.sort;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.memory.QueryMemoryScope;
import tarn.columns.spill.SpillFile;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ScalarValues;

/** The sorted runs that a sort has written to disk, oldest first. */
final class SpilledRuns implements AutoCloseable {
    /** A merge holds one block of each run, so the blocks are small. */
    private static final long BLOCK_BYTES = 48 << 10;

    private static final long MIN_BYTES_PER_COLUMN = 512;
    private static final long MIN_MERGE_BYTES = 1 << 20;

    /** About how much larger a block is in the heap than on disk. */
    private static final int DECODED_GROWTH = 3;

    private final SortedBlockMerger merger;
    private final long limit;
    private final Cancellation cancellation = QueryMemoryScope.current().cancellation();
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final List<SpilledRun> runs = new ArrayList<>();
    private long writtenBytes;

    private static final class SpilledRun {
        private final SpillFile file = new SpillFile();

        /** The heap that its largest block takes. */
        private long readBytes;
    }

    SpilledRuns(SortedBlockMerger merger, long limit) {
        this.merger = merger;
        this.limit = limit;
    }

    boolean isEmpty() {
        return runs.isEmpty();
    }

    long writtenBytes() {
        return writtenBytes;
    }

    /** Merges sorted streams into a new run. */
    void add(List<Iterator<Block>> sources) {
        insert(runs.size(), sources);
    }

    /** Reserves the memory to read all runs side by side, if the query may have it. */
    boolean tryReserveReaders() {
        return memory.tryGrow(readBytes(runs));
    }

    /** Merges neighbouring runs until there is memory to read all that are left side by side. */
    void reduceRuns() {
        long available = readBytes(runs);
        while (available > MIN_MERGE_BYTES && !memory.tryGrow(available)) {
            available = available * 3 / 4;
        }
        if (available <= MIN_MERGE_BYTES) {
            available = Math.min(MIN_MERGE_BYTES, readBytes(runs));
            memory.growBuffer(available);
        }
        long total = readBytes(runs);
        for (int from = 0; runs.size() > 2 && total > available; from++) {
            from = from + 2 > runs.size() ? 0 : from;
            int to = from + 2;
            long bytes = readBytes(runs.subList(from, to));
            while (to < runs.size() && bytes + runs.get(to).readBytes <= available) {
                bytes += runs.get(to++).readBytes;
            }
            total += insert(to, readers(runs.subList(from, to))).readBytes - bytes;
            runs.subList(from, to).forEach(run -> run.file.close());
            runs.subList(from, to).clear();
        }
    }

    List<Iterator<Block>> readers() {
        return readers(runs);
    }

    @Override
    public void close() {
        memory.close();
        runs.forEach(run -> run.file.close());
        runs.clear();
    }

    private SpilledRun insert(int index, List<Iterator<Block>> sources) {
        SpilledRun run = new SpilledRun();
        runs.add(index, run);
        merger.merge(sources, limit, block -> {
            cancellation.check();
            write(block, run);
            return true;
        });
        writtenBytes += run.file.bytes();
        return run;
    }

    private static void write(Block block, SpilledRun run) {
        long blockBytes =
                Math.max(BLOCK_BYTES, MIN_BYTES_PER_COLUMN * block.vectors().size());
        int step = (int) Math.max(1, Math.min(block.rows(), blockBytes / estimateRowBytes(block)));
        for (int from = 0; from < block.rows(); from += step) {
            long before = run.file.bytes();
            run.file.write(BlockOps.slice(block, from, Math.min(block.rows(), from + step)));
            run.readBytes = Math.max(run.readBytes, DECODED_GROWTH * (run.file.bytes() - before));
        }
    }

    private static long estimateRowBytes(Block block) {
        long bytes = 1L + (long) Long.BYTES * block.vectors().size();
        for (Vector vector : block.vectors()) {
            if (vector instanceof Vector.Texts texts) {
                bytes += ScalarValues.heapBytes(texts.dictionary()) / Math.max(block.rows(), texts.dictionary().length);
            }
        }
        return bytes;
    }

    private static List<Iterator<Block>> readers(List<SpilledRun> runs) {
        return runs.stream().map(run -> run.file.iterator()).toList();
    }

    private static long readBytes(List<SpilledRun> runs) {
        return runs.stream().mapToLong(run -> run.readBytes).sum();
    }
}
