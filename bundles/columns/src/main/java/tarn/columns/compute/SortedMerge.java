package tarn.columns.compute;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Sort;

/** Merges sorted streams of blocks, holding one block of each. Of equal rows, those of earlier streams come first. */
public final class SortedMerge {
    private final PriorityQueue<Cursor> waiting = new PriorityQueue<>((a, b) -> a.compareAt(a.row, b));
    private final List<VectorBuilder> columns = new ArrayList<>();
    private final BlockSink sink;
    private List<String> names = List.of();
    private int rows;

    private SortedMerge(BlockSink sink) {
        this.sink = sink;
    }

    /** Pushes at most {@code limit} rows, and returns whether the sink wants more. */
    public static boolean merge(List<? extends Iterator<Block>> sources, List<Sort> order, long limit, BlockSink sink) {
        SortedMerge merge = new SortedMerge(sink);
        for (int i = 0; i < sources.size() && limit > 0; i++) {
            merge.advance(sources.get(i), i, order);
        }
        return merge.run(order, limit);
    }

    private void advance(Iterator<Block> source, int rank, List<Sort> order) {
        while (source.hasNext()) {
            Block block = source.next();
            if (block.rows() > 0) {
                waiting.add(new Cursor(source, rank, new SortKeys(block, order)));
                return;
            }
        }
    }

    private boolean run(List<Sort> order, long limit) {
        long remaining = limit;
        while (remaining > 0 && !waiting.isEmpty()) {
            Cursor first = waiting.remove();
            Block block = first.keys.block();
            int end = first.leadEnd(waiting.peek(), first.row + (int) Math.min(remaining, block.rows() - first.row));
            boolean uninterrupted =
                    first.row == 0 && end == block.rows() && (waiting.isEmpty() || end >= Blocks.ROWS / 8);
            if (uninterrupted ? !(flush() && sink.accept(block)) : !copy(block, first.row, end)) {
                return false;
            }
            remaining -= end - first.row;
            first.row = end;
            if (end < block.rows()) {
                waiting.add(first);
            } else if (remaining > 0) {
                advance(first.source, first.rank, order);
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
        return rows < Blocks.rowsFor(columns.size()) || flush();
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

    private static final class Cursor {
        private final Iterator<Block> source;
        private final int rank;
        private final SortKeys keys;
        private int row;

        Cursor(Iterator<Block> source, int rank, SortKeys keys) {
            this.source = source;
            this.rank = rank;
            this.keys = keys;
        }

        int compareAt(int at, Cursor other) {
            int order = keys.compare(at, other.keys, other.row);
            return order != 0 ? order : rank - other.rank;
        }

        /** How far this cursor can go before another's row is due. */
        int leadEnd(@Nullable Cursor rival, int most) {
            if (rival == null) {
                return most;
            }
            int end = row + 1;
            while (end < most && compareAt(end, rival) < 0) {
                end++;
            }
            return end;
        }
    }
}
