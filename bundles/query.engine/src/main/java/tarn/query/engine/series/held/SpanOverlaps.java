package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.api.query.Expr;

/** Where spans of one series overlap, as late rows and sites that take turns make them do. */
final class SpanOverlaps {
    private static final int MAX_RANGES = 1_024;
    private static final int MAX_KEY_VALUES = 1_024;

    /** A row that is sent as a span costs several times as much as a plain one. */
    private static final double MAX_SHARE_APART = 1.0 / 8;

    private final List<Expr> series;
    private final List<Set<@Nullable Object>> keyValues = new ArrayList<>();
    private final TimeRanges times = new TimeRanges(MAX_RANGES);
    private long earliest = Long.MAX_VALUE;
    private long latest = Long.MIN_VALUE;
    private long seriesCount;
    private long overlappingSeries;
    private boolean seriesOverlaps;

    SpanOverlaps(List<Expr> series) {
        this.series = series;
        series.forEach(key -> keyValues.add(new LinkedHashSet<>()));
    }

    void startSeries() {
        seriesCount++;
        seriesOverlaps = false;
    }

    /** Notes the times of a span within the bounds, whether or not it overlaps. */
    void extend(long first, long last) {
        earliest = Math.min(earliest, first);
        latest = Math.max(latest, last);
    }

    /** Notes an overlap in the current series, whose keys are in a row of a block. */
    void add(List<Vector> keys, int row, long first, long last) {
        times.add(first, last);
        if (seriesOverlaps) {
            return;
        }
        seriesOverlaps = true;
        overlappingSeries++;
        for (int i = 0; i < keyValues.size(); i++) {
            if (keyValues.get(i).size() <= MAX_KEY_VALUES) {
                keyValues.get(i).add(keys.get(i).get(row));
            }
        }
    }

    boolean isEmpty() {
        return times.isEmpty();
    }

    /** Whether it pays to fetch only the overlapping rows one by one. It takes rows to be spread evenly. */
    boolean isSparse() {
        boolean listed = keyValues.stream().allMatch(values -> values.size() <= MAX_KEY_VALUES);
        double shareOfSeries = listed ? (double) overlappingSeries / seriesCount : 1;
        double shareOfTime = Math.min(1, times.length() / Math.max(1, (double) latest - earliest));
        return shareOfSeries * shareOfTime <= MAX_SHARE_APART;
    }

    TimeRanges times() {
        return times;
    }

    /** True for each series that has an overlap, and maybe for others. */
    Expr seriesCondition() {
        List<Expr> conditions = new ArrayList<>();
        for (int i = 0; i < series.size(); i++) {
            if (keyValues.get(i).size() <= MAX_KEY_VALUES) {
                conditions.add(ReadingFilters.isOneOf(series.get(i), keyValues.get(i)));
            }
        }
        return ReadingFilters.allOf(conditions);
    }
}
