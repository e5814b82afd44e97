package tarn.store.columnar.rollup;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import tarn.columns.time.Timestamps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.metadata.ColumnRange;

/**
 * Decides which runs of sealed chunks get a rollup. There are four levels: an hour, a day, sixteen days, and unlimited.
 * The latest run of each level may still grow, so it is left out of the next level, which then changes rarely.
 */
final class RollupPlanner {
    private static final int MIN_CHUNKS = 4;
    private static final int TARGET_CHILDREN = 64;
    private static final long ANY_TIME = 0;
    private static final long[] WIDTHS = {Timestamps.HOUR, Timestamps.DAY, 16 * Timestamps.DAY, ANY_TIME};

    private RollupPlanner() {}

    /** The chunks from index {@code from} up to {@code to}, with the position of the first. */
    private record ChunkSpan(int from, int to, long position, ColumnRange times) {
        ChunkSpan plus(ChunkSpan later) {
            return new ChunkSpan(from, later.to, position, times.union(later.times));
        }

        /**
         * True for about one span in {@link #TARGET_CHILDREN}. It depends on the position and not on a count, so that
         * dropping the oldest chunks does not shift every run.
         */
        boolean isSplitPoint() {
            return new SplittableRandom(position).nextInt(TARGET_CHILDREN) == 0;
        }
    }

    /** The runs that should have a rollup. Each comes after the runs that it contains. */
    static List<List<Chunk>> runs(List<Chunk> sealed) {
        List<List<Chunk>> planned = new ArrayList<>();
        List<ChunkSpan> children = new ArrayList<>();
        for (Chunk chunk : sealed) {
            children.add(new ChunkSpan(
                    children.size(),
                    children.size() + 1,
                    chunk.position(),
                    chunk.stats().times()));
        }
        for (long width : WIDTHS) {
            List<ChunkSpan> runs = new ArrayList<>();
            for (List<ChunkSpan> cell : cells(children, width)) {
                for (List<ChunkSpan> siblings : splitCell(cell)) {
                    ChunkSpan span = siblings.stream().reduce(ChunkSpan::plus).orElseThrow();
                    if (siblings.size() > 1 && span.to() - span.from() >= MIN_CHUNKS) {
                        planned.add(sealed.subList(span.from(), span.to()));
                    }
                    runs.add(span);
                }
            }
            children = runs.subList(0, Math.max(0, runs.size() - 1));
        }
        return planned;
    }

    /** Groups consecutive spans that lie in the same cell of time. */
    private static List<List<ChunkSpan>> cells(List<ChunkSpan> children, long width) {
        List<List<ChunkSpan>> cells = new ArrayList<>();
        int next = 0;
        while (next < children.size()) {
            int first = next++;
            while (next < children.size()
                    && fitsOneCell(
                            children.get(first).times().union(children.get(next).times()), width)) {
                next++;
            }
            cells.add(children.subList(first, next));
        }
        return cells;
    }

    /** Splits a cell with many spans, so that a change recomputes only some of its rollups. */
    private static List<List<ChunkSpan>> splitCell(List<ChunkSpan> cell) {
        List<List<ChunkSpan>> splits = new ArrayList<>();
        int first = 0;
        for (int next = 1; next <= cell.size(); next++) {
            if (next == cell.size()
                    || (cell.size() > TARGET_CHILDREN && cell.get(next).isSplitPoint())) {
                splits.add(cell.subList(first, next));
                first = next;
            }
        }
        return splits;
    }

    private static boolean fitsOneCell(ColumnRange times, long width) {
        return width == ANY_TIME
                || (times.min() instanceof Long min
                        && times.max() instanceof Long max
                        && Math.floorDiv(min, width) == Math.floorDiv(max, width));
    }
}
