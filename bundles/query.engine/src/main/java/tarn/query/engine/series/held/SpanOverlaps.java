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
    private static final int MIN_ROWS_PER_OVERLAPPING_ROW = 8;

    private final List<Expr> series;
    private final List<Set<@Nullable Object>> keyValues = new ArrayList<>();
    private final TimeRanges times = new TimeRanges(MAX_RANGES);
    private long rows;
    private double overlappingRows;

    SpanOverlaps(List<Expr> series) {
        this.series = series;
        series.forEach(key -> keyValues.add(new LinkedHashSet<>()));
    }

    /** Counts the rows of any span. */
    void countRows(long count) {
        rows += count;
    }

    /** Notes an overlap in the series of a block's row, and about how many rows lie in it. */
    void add(List<Vector> keys, int row, long first, long last, double estimatedRows) {
        times.add(first, last);
        overlappingRows += estimatedRows;
        for (int i = 0; i < keyValues.size(); i++) {
            if (keyValues.get(i).size() <= MAX_KEY_VALUES) {
                keyValues.get(i).add(keys.get(i).get(row));
            }
        }
    }

    boolean isEmpty() {
        return times.isEmpty();
    }

    /** Whether it pays to fetch only the overlapping rows one by one. */
    boolean isSparse() {
        return overlappingRows * MIN_ROWS_PER_OVERLAPPING_ROW <= rows;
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
