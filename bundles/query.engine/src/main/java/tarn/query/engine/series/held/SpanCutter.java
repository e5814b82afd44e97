package tarn.query.engine.series.held;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.function.StateMemory;
import tarn.columns.time.ZoneClock;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.series.held.SpanFunction.SpanOptions;

/** Decides which rows of a block form a span. Call {@link #link}, and then {@link #cut}. */
final class SpanCutter {
    /**
     * A span ends at a gap this many times the usual one. Otherwise one late row would stretch its block's span over
     * all the spans since.
     */
    private static final int LONG_GAP = 32;

    private final TimeRanges apart;
    private final List<ZoneClock> clocks;
    private final StateMemory memory;

    /** For each group, one more than its latest row so far; all 0 between blocks. */
    private int[] groupEnds = {};

    /** For each row, first the row before it in its group or -1, and then its span. */
    private int[] links = {};

    private int[] firstRows = {};
    private int[] lastRows = {};
    private int groupCount;
    private long earliest;
    private long latest;

    SpanCutter(SpanOptions options, StateMemory memory) {
        apart = options.apart();
        clocks = options.zones().stream().map(ZoneClock::new).toList();
        this.memory = memory;
    }

    void resize(int groups) {
        groupEnds = memory.resize(groupEnds, groups);
    }

    /** Links each row to the one before it in its group. Returns whether each group's rows are in order. */
    boolean link(int[] groups, Block rows) {
        int count = rows.rows();
        if (links.length < count) {
            links = new int[count];
        }
        long[] times = VectorOps.longs(rows.vectors().get(0));
        int[] ends = groupEnds;
        int[] previous = links;
        int[] seen = firstRows;
        int seenCount = 0;
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        boolean ordered = true;
        for (int row = 0; row < count; row++) {
            int before = ends[groups[row]] - 1;
            ends[groups[row]] = row + 1;
            previous[row] = before;
            if (before < 0) {
                seen = ensureRoom(seenCount);
                seen[seenCount++] = row;
            } else if (times[before] >= times[row]) {
                ordered &= !follows(rows, before, row);
            }
        }
        for (int i = 0; i < seenCount; i++) {
            int group = groups[seen[i]];
            min = Math.min(min, times[seen[i]]);
            max = Math.max(max, times[ends[group] - 1]);
            ends[group] = 0;
        }
        groupCount = seenCount;
        earliest = min;
        latest = max;
        return ordered;
    }

    private static boolean follows(Block rows, int row, int other) {
        int order = 0;
        for (int i = 0; i < SpanColumns.PLACE_WIDTH && order == 0; i++) {
            long[] place = VectorOps.longs(rows.vectors().get(i));
            order = Long.compare(place[row], place[other]);
        }
        return order > 0;
    }

    /**
     * Gives each row a span, numbered from {@code firstSpan}, and returns how many there are.
     *
     * @param overlapping flags the rows of the series that have ranges kept apart
     */
    int cut(Block rows, long @Nullable [] overlapping, int firstSpan) {
        int count = rows.rows();
        if (count == 0) {
            return 0;
        }
        long[] times = VectorOps.longs(rows.vectors().get(0));
        long longestGap = (long) ((double) (latest - earliest) * groupCount / count * LONG_GAP);
        boolean clockChanges = clockChanges(earliest, latest);
        long[] suspects = apart.intersects(earliest, latest) ? overlapping : null;
        int[] spans = links;
        int made = 0;
        for (int row = 0; row < count; row++) {
            int before = spans[row];
            if (before < 0
                    || times[row] - times[before] > longestGap
                    || (clockChanges && clockChanges(times[before], times[row]))
                    || (suspects != null && suspects[row] != 0 && apart.intersects(times[before], times[row]))) {
                ensureRoom(made)[made] = row;
                spans[row] = firstSpan + made++;
            } else {
                spans[row] = spans[before];
            }
            lastRows[spans[row] - firstSpan] = row;
        }
        return made;
    }

    private boolean clockChanges(long from, long to) {
        for (ZoneClock clock : clocks) {
            if (clock.nextChange(from) <= to) {
                return true;
            }
        }
        return false;
    }

    /** Makes room for a span, and returns {@link #firstRows}. */
    private int[] ensureRoom(int span) {
        if (span == firstRows.length) {
            int capacity = 2 * span + 16;
            firstRows = Arrays.copyOf(firstRows, capacity);
            lastRows = Arrays.copyOf(lastRows, capacity);
        }
        return firstRows;
    }

    /** Each row's span. */
    int[] spans() {
        return links;
    }

    /** The first row of the block's nth span. */
    int firstRow(int nth) {
        return firstRows[nth];
    }

    int lastRow(int nth) {
        return lastRows[nth];
    }
}
