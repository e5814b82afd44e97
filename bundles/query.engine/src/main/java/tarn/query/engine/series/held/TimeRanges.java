package tarn.query.engine.series.held;

import java.util.Arrays;
import java.util.stream.IntStream;
import tarn.api.query.Expr;

/** A set of instants, as a limited number of ranges. To keep to the limit it closes the shortest gaps between them. */
final class TimeRanges {
    private final int limit;
    private final long[] firsts;
    private final long[] lasts;
    private int size;
    private boolean compact = true;

    TimeRanges(int limit) {
        this.limit = limit;
        firsts = new long[4 * limit];
        lasts = new long[4 * limit];
    }

    /** Reads what {@link #toArray} returned. */
    static TimeRanges of(long[] ends) {
        TimeRanges ranges = new TimeRanges(ends.length / 2 + 1);
        for (int i = 0; i + 1 < ends.length; i += 2) {
            ranges.add(ends[i], ends[i + 1]);
        }
        return ranges;
    }

    /** Includes both ends. */
    void add(long first, long last) {
        if (size == firsts.length) {
            compact();
        }
        firsts[size] = first;
        lasts[size++] = last;
        compact = false;
    }

    /** Adds other ranges, each made longer by a margin at both ends. */
    void addAll(TimeRanges others, long margin) {
        for (int i = 0; i < others.size; i++) {
            add(others.firsts[i] - margin, others.lasts[i] + margin);
        }
    }

    boolean isEmpty() {
        return size == 0;
    }

    boolean intersects(long first, long last) {
        compact();
        int found = Arrays.binarySearch(lasts, 0, size, first);
        int next = found >= 0 ? found : -found - 1;
        return next < size && firsts[next] <= last;
    }

    /** The microseconds in all ranges. */
    long length() {
        compact();
        return IntStream.range(0, size).mapToLong(i -> lasts[i] - firsts[i]).sum();
    }

    /** The first and last instant of each range in turn. */
    long[] toArray() {
        compact();
        long[] ends = new long[2 * size];
        Arrays.setAll(ends, i -> i % 2 == 0 ? firsts[i / 2] : lasts[i / 2]);
        return ends;
    }

    Expr toCondition(Expr time) {
        compact();
        return ReadingFilters.anyOf(IntStream.range(0, size)
                .mapToObj(i -> ReadingFilters.between(time, firsts[i], lasts[i]))
                .toList());
    }

    /**
     * Sorting the two ends separately keeps the union, and shows each gap as a first that follows the last before it.
     */
    private void compact() {
        if (compact) {
            return;
        }
        Arrays.sort(firsts, 0, size);
        Arrays.sort(lasts, 0, size);
        long[] gaps = IntStream.range(1, size)
                .mapToLong(i -> firsts[i] - lasts[i - 1])
                .sorted()
                .toArray();
        long longestClosed = gaps.length < limit ? 0 : Math.max(0, gaps[gaps.length - limit]);
        int kept = 0;
        for (int i = 1; i < size; i++) {
            if (firsts[i] - lasts[kept] > longestClosed) {
                firsts[++kept] = firsts[i];
            }
            lasts[kept] = lasts[i];
        }
        size = kept + 1;
        compact = true;
    }
}
