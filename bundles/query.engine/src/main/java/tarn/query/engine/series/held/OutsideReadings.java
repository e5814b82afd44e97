package tarn.query.engine.series.held;

import java.util.List;
import java.util.Optional;
import tarn.api.command.Cancellation;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.SpillingAggregation;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;

/**
 * Finds the times of each series' nearest readings outside the bounds. Summaries tell where its nearest row is. If that
 * may be a null, the rows around it are searched, in ever wider windows.
 */
record OutsideReadings(HeldValuesLayout layout, ReadingSource source, Cancellation cancellation) {
    /** Each range adds two comparisons to a filter. */
    private static final int MAX_RANGES = 32;

    private static final long[] WINDOWS = {Timestamps.HOUR, 2 * Timestamps.DAY, 60 * Timestamps.DAY};

    /** Takes the aggregates of one series. */
    private interface SeriesVisitor {
        void visit(List<Vector> aggregates, int row);
    }

    /** What a search has found: a time for each of so many series. */
    private static final class FoundTimes {
        private final TimeRanges times = new TimeRanges(MAX_RANGES);
        private long series;
        private boolean anyNull;

        void add(long time) {
            times.add(time, time);
            series++;
        }
    }

    /** Times that include those of the last readings before the bounds, if they may hold into them. */
    TimeRanges before() {
        long first = layout.bounds().first();
        if (first == Long.MIN_VALUE) {
            return new TimeRanges(1);
        }
        long maxHold =
                layout.signals().stream().mapToLong(HeldSignal::maxHold).max().orElse(0);
        long earliest = maxHold > Long.MAX_VALUE / 2 ? Long.MIN_VALUE : first - maxHold;
        return find(Aggregate.Kind.MAX, ReadingFilters.between(layout.time(), earliest, first - 1));
    }

    /**
     * Times that include those of the first readings after the bounds. Without one, the reading before it would not
     * hold.
     */
    TimeRanges after() {
        long last = layout.bounds().last();
        return last == Long.MAX_VALUE
                ? new TimeRanges(1)
                : find(Aggregate.Kind.MIN, ReadingFilters.between(layout.time(), last + 1, Long.MAX_VALUE));
    }

    private TimeRanges find(Aggregate.Kind nearest, Expr outside) {
        TimeRanges times = new TimeRanges(MAX_RANGES);
        for (Expr isReading :
                layout.signals().stream().map(HeldSignal::isReading).distinct().toList()) {
            times.addAll(find(nearest, outside, isReading), 0);
        }
        return times;
    }

    private TimeRanges find(Aggregate.Kind nearest, Expr outside, Expr isReading) {
        Optional<Expr.Ref> column = testedColumn(isReading);
        FoundTimes rows = new FoundTimes();
        List<Aggregate> summaries = List.of(
                new Aggregate(nearest, layout.time(), null),
                column.map(value -> new Aggregate(Aggregate.Kind.COUNT, value, null))
                        .orElse(Aggregate.COUNT_ROWS),
                Aggregate.COUNT_ROWS);
        forEachSeries(outside, summaries, (found, row) -> {
            long values = VectorOps.longs(found.get(1))[row];
            if (values > 0) {
                rows.add(VectorOps.longs(found.get(0))[row]);
                rows.anyNull |= column.isEmpty() || values < VectorOps.longs(found.get(2))[row];
            }
        });
        if (!rows.anyNull) {
            return rows.times;
        }
        for (long window : WINDOWS) {
            TimeRanges around = new TimeRanges(MAX_RANGES);
            around.addAll(rows.times, window);
            Expr searched = ReadingFilters.allOf(List.of(outside, around.toCondition(layout.time())));
            FoundTimes readings = search(nearest, searched, isReading, window);
            if (readings.series >= rows.series) {
                return readings.times;
            }
        }
        return search(nearest, outside, isReading, Long.MAX_VALUE).times;
    }

    /**
     * A reading that is farther than the window from its series' nearest row is left out, since nearer rows were not
     * read.
     */
    private FoundTimes search(Aggregate.Kind nearest, Expr searched, Expr isReading, long window) {
        Expr readingTime = Expressions.nullUnless(List.of(isReading), layout.time());
        FoundTimes readings = new FoundTimes();
        forEachSeries(
                searched,
                List.of(new Aggregate(nearest, layout.time(), null), new Aggregate(nearest, readingTime, null)),
                (found, row) -> {
                    long time = VectorOps.longs(found.get(1))[row];
                    if (!found.get(1).isNull(row) && Math.abs(time - VectorOps.longs(found.get(0))[row]) <= window) {
                        readings.add(time);
                    }
                });
        return readings;
    }

    /** The {@code x} of {@code x IS NOT NULL}. */
    private static Optional<Expr.Ref> testedColumn(Expr condition) {
        return ExpressionEvaluator.referencedColumns(condition).stream()
                .filter(column -> condition.equals(Expressions.isNotNull(column)))
                .findAny();
    }

    private void forEachSeries(Expr condition, List<Aggregate> aggregates, SeriesVisitor visitor) {
        Fragment.Group group = new Fragment.Group(layout.series(), aggregates);
        try (SpillingAggregation merged = new SpillingAggregation(group, cancellation)) {
            source.group(condition, group, partial -> {
                merged.merge(partial);
                return true;
            });
            merged.pushResults(block -> {
                List<Vector> found = block.vectors()
                        .subList(layout.series().size(), block.vectors().size());
                for (int row = 0; row < block.rows(); row++) {
                    visitor.visit(found, row);
                }
                return true;
            });
        }
    }
}
