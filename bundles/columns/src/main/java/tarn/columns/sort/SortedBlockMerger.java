package tarn.columns.sort;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Sort;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

/** Merges sorted streams of blocks, holding one block of each. Ties go to the earlier stream. */
public final class SortedBlockMerger {
    private final PriorityQueue<MergeCursor> cursors = new PriorityQueue<>((a, b) -> a.compareAt(a.row, b));
    private final List<VectorBuilder> columns = new ArrayList<>();
    private final BlockSink sink;
    private List<String> names = List.of();
    private int rows;

    private SortedBlockMerger(BlockSink sink) {
        this.sink = sink;
    }

    /** Pushes at most {@code limit} rows, and returns whether the sink wants more. */
    public static boolean merge(List<? extends Iterator<Block>> sources, List<Sort> order, long limit, BlockSink sink) {
        SortedBlockMerger merger = new SortedBlockMerger(sink);
        for (int i = 0; i < sources.size() && limit > 0; i++) {
            merger.advance(sources.get(i), i, order);
        }
        return merger.run(order, limit);
    }

    private void advance(Iterator<Block> source, int rank, List<Sort> order) {
        while (source.hasNext()) {
            Block block = source.next();
            if (block.rows() > 0) {
                cursors.add(new MergeCursor(source, rank, new BlockSortKeys(block, order)));
                return;
            }
        }
    }

    private boolean run(List<Sort> order, long limit) {
        long remaining = limit;
        while (remaining > 0 && !cursors.isEmpty()) {
            MergeCursor first = cursors.remove();
            Block block = first.keys.block();
            int end = first.findRunEnd(cursors.peek(), first.row + (int) Math.min(remaining, block.rows() - first.row));
            boolean passThrough =
                    first.row == 0 && end == block.rows() && (cursors.isEmpty() || end >= BlockOps.MAX_ROWS / 8);
            if (passThrough ? !(flush() && sink.accept(block)) : !copy(block, first.row, end)) {
                return false;
            }
            remaining -= end - first.row;
            first.row = end;
            if (end < block.rows()) {
                cursors.add(first);
            } else if (remaining > 0) {
                advance(first.source, first.sourceIndex, order);
            }
        }
        return flush();
    }

    private boolean copy(Block block, int from, int to) {
        if (rows == 0) {
            names = block.names();
            block.vectors().forEach(vector -> columns.add(new VectorBuilder(vector.type(), to - from)));
        }
        for (int i = 0; i < columns.size(); i++) {
            columns.get(i).addAll(block.vectors().get(i), from, to);
        }
        rows += to - from;
        return rows < BlockOps.maxRowsFor(columns.size()) || flush();
    }

    private boolean flush() {
        if (rows == 0) {
            return true;
        }
        Block block = new Block(
                rows, names, columns.stream().map(VectorBuilder::build).toList());
        columns.clear();
        rows = 0;
        return sink.accept(block);
    }

    private static final class MergeCursor {
        private final Iterator<Block> source;
        private final int sourceIndex;
        private final BlockSortKeys keys;
        private int row;

        MergeCursor(Iterator<Block> source, int sourceIndex, BlockSortKeys keys) {
            this.source = source;
            this.sourceIndex = sourceIndex;
            this.keys = keys;
        }

        int compareAt(int at, MergeCursor other) {
            int order = keys.compare(at, other.keys, other.row);
            return order != 0 ? order : sourceIndex - other.sourceIndex;
        }

        /** The end of this cursor's rows that sort before the next cursor's current row, up to {@code limit}. */
        int findRunEnd(@Nullable MergeCursor next, int limit) {
            if (next == null) {
                return limit;
            }
            int end = row + 1;
            while (end < limit && compareAt(end, next) < 0) {
                end++;
            }
            return end;
        }
    }
}
