package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import tarn.columns.time.Timestamps;

/**
 * Decides which runs of settled chunks have a rollup: those of an hour, of a day, of sixteen days, and of any time. The
 * latest run of each size may still grow, so it is left out of the larger ones, which then change seldom.
 */
final class RollupPlan {
    private static final int FEWEST_CHUNKS = 4;
    private static final int USUAL_PARTS = 64;
    private static final long ANY_TIME = 0;
    private static final long[] WIDTHS = {Timestamps.HOUR, Timestamps.DAY, 16 * Timestamps.DAY, ANY_TIME};

    private RollupPlan() {}

    /** The chunks from one index up to another, and the position of the first. */
    private record Run(int from, int to, long position, Range times) {
        Run plus(Run later) {
            return new Run(from, later.to, position, times.plus(later.times));
        }

        /**
         * True of about one part in {@link #USUAL_PARTS}. Counting them would shift every run when the oldest are
         * dropped.
         */
        boolean beginsARun() {
            return new SplittableRandom(position).nextInt(USUAL_PARTS) == 0;
        }
    }

    /** Each run comes after those within it. */
    static List<List<Chunk>> runs(List<Chunk> settled) {
        List<List<Chunk>> wanted = new ArrayList<>();
        List<Run> parts = new ArrayList<>();
        for (Chunk chunk : settled) {
            parts.add(new Run(
                    parts.size(),
                    parts.size() + 1,
                    chunk.position(),
                    chunk.outline().times()));
        }
        for (long width : WIDTHS) {
            List<Run> runs = new ArrayList<>();
            for (List<Run> cell : cells(parts, width)) {
                for (List<Run> some : divided(cell)) {
                    Run run = some.stream().reduce(Run::plus).orElseThrow();
                    if (some.size() > 1 && run.to() - run.from() >= FEWEST_CHUNKS) {
                        wanted.add(settled.subList(run.from(), run.to()));
                    }
                    runs.add(run);
                }
            }
            parts = runs.subList(0, Math.max(0, runs.size() - 1));
        }
        return wanted;
    }

    /** Neighbouring parts that lie in one cell of time. */
    private static List<List<Run>> cells(List<Run> parts, long width) {
        List<List<Run>> cells = new ArrayList<>();
        int next = 0;
        while (next < parts.size()) {
            int first = next++;
            while (next < parts.size()
                    && inOneCell(parts.get(first).times().plus(parts.get(next).times()), width)) {
                next++;
            }
            cells.add(parts.subList(first, next));
        }
        return cells;
    }

    /** A cell of many parts is divided, so that a change to it renews only some of its summaries. */
    private static List<List<Run>> divided(List<Run> cell) {
        List<List<Run>> pieces = new ArrayList<>();
        int first = 0;
        for (int next = 1; next <= cell.size(); next++) {
            if (next == cell.size()
                    || (cell.size() > USUAL_PARTS && cell.get(next).beginsARun())) {
                pieces.add(cell.subList(first, next));
                first = next;
            }
        }
        return pieces;
    }

    private static boolean inOneCell(Range times, long width) {
        return width == ANY_TIME
                || (times.least() instanceof Long least
                        && times.greatest() instanceof Long greatest
                        && Math.floorDiv(least, width) == Math.floorDiv(greatest, width));
    }
}
