package tarn.columns.sort;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockConcatenator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.kit.concurrent.OrderedTaskQueue;
import tarn.kit.concurrent.ParallelRunner;

/**
 * A stable sort of any number of blocks that have the same column types. It sorts them in runs that fit a core's cache,
 * and merges the runs to disk whenever the budget allows no more. With a limit, it holds little more than that many
 * rows. Not thread-safe. Closing it releases its memory and its files.
 */
public final class BlockSorter implements AutoCloseable {
    /** An array of this many longs is not yet a huge object for the garbage collector. */
    private static final int MAX_RUN_ROWS = 65_000;

    private static final long MAX_RUN_BYTES = 2 << 20;

    /** However short memory is, this much is collected before a spill. Smaller runs would need more merges. */
    private static final long MIN_SPILL_BYTES = 1 << 20;

    private static final int MAX_SHARED_ENTRIES = 4_096;

    private final long limit;
    private final RowSorter rowSorter;
    private final SortedBlockMerger merger;
    private final TopNFilter topN;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();

    private final BlockConcatenator unsorted = new BlockConcatenator();
    private long unsortedBytes;

    /** The memory reserved for sorting those rows. */
    private long unsortedWorkBytes;

    private final OrderedTaskQueue<SortedRun> sorting;
    private final int maxSorting;

    /** The runs in memory, oldest first. Each is a sorted sequence of blocks. */
    private final List<List<Block>> runs = new ArrayList<>();

    private long rowsInRuns;
    private final SpilledRuns spilled;

    private record SortedRun(Block rows, long freedBytes) {}

    /** Takes {@link Fragment.Select#ALL} for no limit. */
    public BlockSorter(List<Sort> order, long limit) {
        this(order, limit, null);
    }

    /** With a runner, it sorts on all cores. */
    public BlockSorter(List<Sort> order, long limit, @Nullable ParallelRunner parallel) {
        this.limit = limit;
        ParallelRunner runner = limit > MAX_RUN_ROWS ? parallel : null;
        rowSorter = new RowSorter(order);
        merger = new SortedBlockMerger(order, runner);
        topN = new TopNFilter(order, limit);
        sorting = new OrderedTaskQueue<>(runner);
        maxSorting = runner == null ? 0 : ParallelRunner.MAX_WORKERS;
        spilled = new SpilledRuns(merger, limit);
    }

    /** Returns a block's row numbers in sorted order. */
    public static int[] sortedRowNumbers(Block block, List<Sort> order) {
        return new RowSorter(order).sortedRowNumbers(block);
    }

    /** Adds a block, whose arrays must not be reused. */
    public void add(Block block) {
        if (limit == 0 || block.rows() == 0) {
            return;
        }
        Block candidates = topN.candidates(block);
        if (candidates.rows() > 0) {
            MemoryBudget.slicing(slice -> {
                        collect(dropUnusedTexts(slice));
                        return true;
                    })
                    .accept(candidates);
        }
    }

    private void collect(Block candidates) {
        if (unsorted.rows() + candidates.rows() > MAX_RUN_ROWS) {
            endRun();
        }
        long bytes = unsorted.extraBytes(candidates);
        long workBytes = bytes + (long) RowSorter.WORK_BYTES_PER_ROW * candidates.rows();
        boolean fits = memory.tryGrow(bytes + workBytes);
        if (!fits) {
            memory.growBuffer(bytes + workBytes);
        }
        unsorted.add(candidates);
        unsortedBytes += bytes;
        unsortedWorkBytes += workBytes;
        if (unsorted.rows() >= limit || unsortedBytes >= MAX_RUN_BYTES) {
            endRun();
        }
        if (rowsInRuns - limit >= (topN.hasCutoff() ? limit : 0)) {
            trimToLimit();
        }
        if (!fits && memory.bytes() >= Math.min(MIN_SPILL_BYTES, MemoryBudget.limit() / 8)) {
            spill();
        }
    }

    /** Pushes the rows in order, and returns whether the sink wants more. */
    public boolean finish(BlockSink sink) {
        if (!spilled.isEmpty() && !spilled.tryReserveReaders()) {
            spill();
            spilled.reduceRuns();
        }
        List<Iterator<Block>> sources = new ArrayList<>(spilled.readers());
        sources.addAll(takeRuns());
        return merger.merge(sources, limit, sink);
    }

    /** The bytes written to disk, also after closing. */
    public long spilledBytes() {
        return spilled.writtenBytes();
    }

    @Override
    public void close() {
        sorting.close();
        unsorted.clear();
        runs.clear();
        memory.close();
        spilled.close();
    }

    /** Unused dictionary entries can take far more memory than the rows. A small dictionary is probably shared. */
    private Block dropUnusedTexts(Block block) {
        int maxEntries = limit > MAX_RUN_ROWS ? Math.max(block.rows(), MAX_SHARED_ENTRIES) : block.rows();
        List<Vector> vectors = new ArrayList<>(block.vectors());
        vectors.replaceAll(vector -> vector instanceof Vector.Texts texts && texts.dictionary().length > maxEntries
                ? VectorOps.dropUnusedTexts(texts, block.rows())
                : vector);
        return new Block(block.rows(), block.names(), vectors);
    }

    private void endRun() {
        if (unsorted.rows() > 0) {
            Block rows = unsorted.build();
            long workBytes = unsortedWorkBytes;
            unsortedBytes = 0;
            unsortedWorkBytes = 0;
            sorting.add(() -> new SortedRun(rowSorter.sort(rows), workBytes));
            collectRuns(maxSorting);
        }
    }

    private void collectRuns(int leftSorting) {
        while (sorting.size() > leftSorting) {
            SortedRun run = sorting.take();
            memory.shrink(run.freedBytes);
            runs.add(List.of(run.rows));
            rowsInRuns += run.rows.rows();
        }
    }

    /** Hands over all the rows that are in memory. Their memory stays reserved. */
    private List<Iterator<Block>> takeRuns() {
        endRun();
        collectRuns(0);
        List<Iterator<Block>> taken = runs.stream().map(List::iterator).toList();
        runs.clear();
        rowsInRuns = 0;
        return taken;
    }

    private void spill() {
        List<Iterator<Block>> sources = takeRuns();
        if (!sources.isEmpty()) {
            spilled.add(sources);
        }
        memory.close();
    }

    private void trimToLimit() {
        List<Block> topRows = new ArrayList<>();
        merger.merge(takeRuns(), limit, block -> topRows.add(dropUnusedTexts(block)));
        runs.add(topRows);
        rowsInRuns = limit;
        topN.cutOffAfter(topRows.get(topRows.size() - 1));
        long bytes = topRows.stream().mapToLong(BlockOps::heapBytes).sum();
        memory.shrink(Math.max(0, memory.bytes() - bytes));
    }
}
