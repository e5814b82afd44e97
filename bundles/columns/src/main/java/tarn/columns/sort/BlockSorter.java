package tarn.columns.sort;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Vector;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;

/**
 * A stable, in-memory sort of blocks that have the same column types. With a limit, it holds little more than that many
 * rows. Not thread-safe. Closing it returns its memory to the budget.
 */
public final class BlockSorter implements AutoCloseable {
    private static final int MAX_RUN_ROWS = 65_536;
    private static final long MAX_RUN_BYTES = 2 << 20;

    private final List<Sort> order;
    private final long limit;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();

    private final List<Block> unsorted = new ArrayList<>();
    private int unsortedRows;
    private long unsortedBytes;

    /** Each run is a sorted sequence of blocks. */
    private final List<List<Block>> runs = new ArrayList<>();

    private long sortedRows;

    /**
     * The last of the top {@link #limit} rows, once there are that many. A new row is kept only if it sorts earlier.
     */
    private @Nullable BlockSortKeys cutoff;

    /** The keys of the last block, as long as all rows have arrived sorted and form one run. */
    private @Nullable BlockSortKeys tail;

    /** Takes {@link Fragment.Select#ALL} for no limit. */
    public BlockSorter(List<Sort> order, long limit) {
        this.order = order;
        this.limit = limit;
    }

    /** Returns a block's row numbers in sorted order. */
    public static int[] sortedRowNumbers(Block block, List<Sort> order) {
        int[] rows = IntStream.range(0, block.rows()).toArray();
        new BlockSortKeys(block, order).sort(rows, rows.length);
        return rows;
    }

    public void add(Block block) {
        if (limit == Fragment.Select.ALL && block.rows() > 0 && unsorted.isEmpty() && tryAppendInOrder(block)) {
            return;
        }
        Block candidates = limit == 0 ? BlockOps.slice(block, 0, 0) : topNCandidates(block);
        if (candidates.rows() == 0) {
            return;
        }
        long bytes = BlockOps.heapBytes(candidates);
        memory.grow(bytes);
        unsorted.add(candidates);
        unsortedRows += candidates.rows();
        unsortedBytes += bytes;
        if (unsortedRows >= Math.min(MAX_RUN_ROWS, limit) || unsortedBytes >= MAX_RUN_BYTES) {
            endRun();
        }
        if (sortedRows - limit >= (cutoff == null ? 0 : limit)) {
            trimToLimit();
        }
    }

    /** Pushes the rows in order, and returns whether the sink wants more. */
    public boolean finish(BlockSink sink) {
        endRun();
        return merge(sink);
    }

    @Override
    public void close() {
        memory.close();
    }

    /** Appends a block unchanged if all rows so far have arrived sorted, as timestamps and a rollup's groups do. */
    private boolean tryAppendInOrder(Block block) {
        if ((tail == null && !runs.isEmpty()) || hasUnusedTexts(block)) {
            return false;
        }
        BlockSortKeys keys = new BlockSortKeys(block, order);
        if (!keys.isSorted() || (tail != null && tail.compare(tail.block().rows() - 1, keys, 0) > 0)) {
            return false;
        }
        if (tail == null) {
            runs.add(new ArrayList<>());
        }
        runs.get(0).add(reserveMemoryFor(block));
        tail = keys;
        return true;
    }

    /** Unused dictionary entries can take far more memory than the rows. Concatenating the blocks drops them. */
    private static boolean hasUnusedTexts(Block block) {
        return block.vectors().stream()
                .anyMatch(vector -> vector instanceof Vector.Texts texts && texts.dictionary().length > block.rows());
    }

    /** The rows of a block that could be among the top {@link #limit}. */
    private Block topNCandidates(Block block) {
        int rows = block.rows();
        if (cutoff == null && limit > rows / 4) {
            return block;
        }
        BlockSortKeys keys = new BlockSortKeys(block, order);
        int[] kept = new int[rows];
        int count = 0;
        int cutoffRow = limit > rows / 4 ? -1 : estimateCutoffRow(keys, (int) limit);
        for (int row = 0; row < rows; row++) {
            if ((cutoffRow < 0 || keys.compare(row, keys, cutoffRow) <= 0)
                    && (cutoff == null || keys.compare(row, cutoff, 0) < 0)) {
                kept[count++] = row;
            }
        }
        return count == rows ? block : BlockOps.take(block, kept, count);
    }

    /**
     * Returns a row that at least {@code wanted} rows sort before or equal to. Rows arrive in time order, so it
     * examines only the better end of the block.
     */
    private static int estimateCutoffRow(BlockSortKeys keys, int wanted) {
        int rows = keys.block().rows();
        int from = keys.compare(0, keys, rows - 1) <= 0 ? 0 : rows - wanted;
        int worst = from;
        for (int row = from + 1; row < from + wanted; row++) {
            worst = keys.compare(row, keys, worst) > 0 ? row : worst;
        }
        return worst;
    }

    private void endRun() {
        if (unsorted.isEmpty()) {
            return;
        }
        // While a run is sorted there are three copies of it, and the keys.
        memory.grow(2 * unsortedBytes);
        Block joined = unsorted.size() == 1 ? unsorted.get(0) : join(unsorted);
        int[] rows = sortedRowNumbers(joined, order);
        Block run = BlockOps.take(joined, rows, (int) Math.min(limit, rows.length));
        memory.shrink(3 * unsortedBytes);
        unsorted.clear();
        tail = null;
        unsortedRows = 0;
        unsortedBytes = 0;
        runs.add(List.of(reserveMemoryFor(run)));
        sortedRows += run.rows();
    }

    private static Block join(List<Block> blocks) {
        return BlockOps.concat(blocks, blocks.get(0).schema());
    }

    private Block reserveMemoryFor(Block block) {
        memory.grow(BlockOps.heapBytes(block) + (long) Long.BYTES * order.size() * block.rows());
        return block;
    }

    private void trimToLimit() {
        long before = memory.bytes() - unsortedBytes;
        List<Block> topRows = new ArrayList<>();
        merge(block -> topRows.add(reserveMemoryFor(block)));
        memory.shrink(before);
        runs.clear();
        runs.add(topRows);
        sortedRows = limit;
        Block last = topRows.get(topRows.size() - 1);
        cutoff = new BlockSortKeys(BlockOps.take(last, new int[] {last.rows() - 1}, 1), order);
    }

    private boolean merge(BlockSink sink) {
        if (runs.size() == 1 && sortedRows <= limit) {
            for (Block block : runs.get(0)) {
                if (!sink.accept(block)) {
                    return false;
                }
            }
            return true;
        }
        return SortedBlockMerger.merge(runs.stream().map(List::iterator).toList(), order, limit, sink);
    }
}
