package tarn.columns.sort;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockConcatenator;
import tarn.columns.vector.BlockOps;
import tarn.kit.concurrent.OrderedTaskQueue;
import tarn.kit.concurrent.ParallelRunner;

/**
 * Merges sorted streams of blocks, holding one block of each. Ties go to the earlier stream.
 *
 * <p>It does not compare row by row. It finds by binary search the next few thousand rows of all streams, joins them in
 * the order of the streams, and sorts them stably. Where streams do not overlap, their blocks pass through unchanged.
 */
public final class SortedBlockMerger {
    private static final int CELLS_PER_BATCH = 48 << 10;
    private static final int MIN_ROWS_PER_STREAM = 16;

    /** A batch ends early once it keeps this much of finished blocks in memory. */
    private static final long MAX_FINISHED_BYTES = 256 << 10;

    private final List<Sort> order;
    private final RowSorter sorter;
    private final @Nullable ParallelRunner parallel;
    private final BlockConcatenator batch = new BlockConcatenator();
    private final List<MergeCursor> cursors = new ArrayList<>();
    private boolean batchIsSorted;

    /** One merger may serve many merges, whose blocks then share dictionaries where they can. Not thread-safe. */
    public SortedBlockMerger(List<Sort> order, @Nullable ParallelRunner parallel) {
        this.order = order;
        this.sorter = new RowSorter(order);
        this.parallel = parallel;
    }

    /** Pushes at most {@code limit} rows, and returns whether the sink wants more. */
    public static boolean merge(List<? extends Iterator<Block>> sources, List<Sort> order, long limit, BlockSink sink) {
        return new SortedBlockMerger(order, null).merge(sources, limit, sink);
    }

    /** Pushes at most {@code limit} rows, and returns whether the sink wants more. */
    public boolean merge(List<? extends Iterator<Block>> sources, long limit, BlockSink sink) {
        sources.forEach(source -> cursors.add(new MergeCursor(source)));
        int batchesAhead = parallel == null ? 1 : ParallelRunner.MAX_WORKERS + 1;
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve();
                OrderedTaskQueue<Block> sorting = new OrderedTaskQueue<>(parallel)) {
            long remaining = limit;
            while (true) {
                while (remaining > 0 && sorting.size() < batchesAhead && fillBatch(remaining)) {
                    Block rows = batch.build();
                    boolean sorted = batchIsSorted;
                    int wanted = (int) Math.min(remaining, rows.rows());
                    long bytes = sorted
                            ? 0
                            : (long) Long.BYTES * rows.rows() * rows.vectors().size();
                    memory.growBuffer(Math.max(0, bytes * (sorting.size() + 2) - memory.bytes()));
                    sorting.add(() -> BlockOps.slice(sorted ? rows : sorter.sort(rows), 0, wanted));
                    remaining -= wanted;
                }
                if (sorting.size() == 0) {
                    return true;
                }
                if (!sink.accept(sorting.take())) {
                    return false;
                }
            }
        } finally {
            cursors.clear();
            batch.clear();
        }
    }

    /** Collects the next rows, and returns false if there are none. */
    private boolean fillBatch(long wantedRows) {
        batchIsSorted = true;
        long finishedBytes = 0;
        while (batch.rows() < wantedRows && finishedBytes < MAX_FINISHED_BYTES) {
            cursors.removeIf(cursor -> !cursor.advance());
            if (cursors.isEmpty()) {
                break;
            }
            int columns = cursors.get(0).keys.block().vectors().size();
            int batchRows = Math.max(64, Math.min(2 * BlockOps.MAX_ROWS, CELLS_PER_BATCH / Math.max(1, columns)));
            int window = Math.max(MIN_ROWS_PER_STREAM, batchRows / cursors.size());
            LeadingRows leading = findLeadingRows();
            int count = leading.end - leading.cursor.row;
            if (count >= batchRows && batch.rows() > 0) {
                // So many rows are better passed on as they are.
                break;
            }
            if (count >= window || leading.end == leading.cursor.end()) {
                add(leading.cursor, leading.end);
            } else {
                addOverlappingRows(window);
            }
            if (batch.rows() >= batchRows / 4) {
                break;
            }
            for (MergeCursor cursor : cursors) {
                finishedBytes += cursor.row == cursor.end() ? BlockOps.heapBytes(cursor.keys.block()) : 0;
            }
        }
        return batch.rows() > 0;
    }

    /** The rows of one stream's block that precede those of all other streams. */
    private record LeadingRows(MergeCursor cursor, int end) {}

    private LeadingRows findLeadingRows() {
        int first = 0;
        int second = -1;
        for (int i = 1; i < cursors.size(); i++) {
            if (precedes(i, cursors.get(i).row, first, cursors.get(first).row)) {
                second = first;
                first = i;
            } else if (second < 0 || precedes(i, cursors.get(i).row, second, cursors.get(second).row)) {
                second = i;
            }
        }
        MergeCursor cursor = cursors.get(first);
        int end = second < 0 ? cursor.end() : endBefore(first, cursor.end(), second, cursors.get(second).row);
        return new LeadingRows(cursor, end);
    }

    /** Looks a window ahead in each stream, and adds all rows up to the earliest of the windows' ends. */
    private void addOverlappingRows(int window) {
        int bound = 0;
        int boundRow = cursors.get(0).endOfWindow(window) - 1;
        for (int i = 1; i < cursors.size(); i++) {
            int last = cursors.get(i).endOfWindow(window) - 1;
            if (precedes(i, last, bound, boundRow)) {
                bound = i;
                boundRow = last;
            }
        }
        for (int i = 0; i < cursors.size(); i++) {
            MergeCursor cursor = cursors.get(i);
            add(cursor, i == bound ? boundRow + 1 : endBefore(i, cursor.endOfWindow(window), bound, boundRow));
        }
        batchIsSorted = false;
    }

    private void add(MergeCursor cursor, int end) {
        if (end > cursor.row) {
            batch.add(cursor.keys.block(), cursor.row, end);
            cursor.row = end;
        }
    }

    /** The end of a stream's rows that precede a row of another stream, at most {@code limit}. */
    private int endBefore(int stream, int limit, int other, int otherRow) {
        int low = cursors.get(stream).row;
        int high = limit;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (precedes(stream, middle, other, otherRow)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private boolean precedes(int stream, int row, int other, int otherRow) {
        int result = cursors.get(stream).keys.compare(row, cursors.get(other).keys, otherRow);
        return result < 0 || (result == 0 && stream < other);
    }

    private final class MergeCursor {
        private final Iterator<Block> source;
        private BlockSortKeys keys = BlockSortKeys.EMPTY;
        private int row;

        MergeCursor(Iterator<Block> source) {
            this.source = source;
        }

        int end() {
            return keys.block().rows();
        }

        int endOfWindow(int window) {
            return Math.min(end(), row + window);
        }

        /** Moves to the next block if this one is finished. Returns false at the end of the stream. */
        boolean advance() {
            while (row == end() && source.hasNext()) {
                Block block = source.next();
                keys = block.rows() == 0 ? BlockSortKeys.EMPTY : new BlockSortKeys(block, order);
                row = 0;
            }
            return row < end();
        }
    }
}
