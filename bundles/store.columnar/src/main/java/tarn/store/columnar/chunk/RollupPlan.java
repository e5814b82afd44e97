package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.List;
import tarn.columns.time.Timestamps;

/**
 * Decides which runs of settled chunks have a rollup: those of an hour, of a day, of sixteen days, and of any time. The
 * latest run of each size may still grow, so it is left out of the larger ones, which then change seldom.
 */
final class RollupPlan {
    private static final int FEWEST_CHUNKS = 4;
    private static final int MOST_PARTS = 64;
    private static final long ANY_TIME = 0;
    private static final long[] WIDTHS = {Timestamps.HOUR, Timestamps.DAY, 16 * Timestamps.DAY, ANY_TIME};

    private RollupPlan() {}

    /** The chunks from one index up to another. */
    private record Run(int from, int to, Range times) {}

    /** Each run comes after those within it. */
    static List<List<Chunk>> runs(List<Chunk> settled) {
        List<List<Chunk>> wanted = new ArrayList<>();
        List<Run> parts = new ArrayList<>();
        for (int i = 0; i < settled.size(); i++) {
            parts.add(new Run(i, i + 1, settled.get(i).outline().times()));
        }
        for (long width : WIDTHS) {
            List<Run> runs = new ArrayList<>();
            int next = 0;
            while (next < parts.size()) {
                int first = next;
                Run run = parts.get(next++);
                while (next < parts.size()
                        && next - first < MOST_PARTS
                        && inOneCell(run.times().plus(parts.get(next).times()), width)) {
                    Run part = parts.get(next++);
                    run = new Run(run.from(), part.to(), run.times().plus(part.times()));
                }
                if (next - first > 1 && run.to() - run.from() >= FEWEST_CHUNKS) {
                    wanted.add(settled.subList(run.from(), run.to()));
                }
                runs.add(run);
            }
            parts = runs.subList(0, Math.max(0, runs.size() - 1));
        }
        return wanted;
    }

    private static boolean inOneCell(Range times, long width) {
        return width == ANY_TIME
                || (times.least() instanceof Long least
                        && times.greatest() instanceof Long greatest
                        && Math.floorDiv(least, width) == Math.floorDiv(greatest, width));
    }
}
