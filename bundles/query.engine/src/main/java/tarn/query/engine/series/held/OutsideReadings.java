package tarn.query.engine.series.held;

import java.util.List;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.HashAggregation;
import tarn.columns.vector.VectorOps;

/** Finds the times of each series' nearest readings outside the bounds. Stores can answer that from their summaries. */
record OutsideReadings(HeldValuesLayout layout, ReadingSource source) {
    /** Each range adds two comparisons to a filter. */
    private static final int MAX_RANGES = 32;

    /** Times that include those of the last readings before the bounds, if they may hold into them. */
    TimeRanges before() {
        TimeRanges times = new TimeRanges(MAX_RANGES);
        long first = layout.bounds().first();
        if (first != Long.MIN_VALUE) {
            long maxHold = layout.signals().stream()
                    .mapToLong(HeldSignal::maxHold)
                    .max()
                    .orElse(0);
            long earliest = maxHold > Long.MAX_VALUE / 2 ? Long.MIN_VALUE : first - maxHold;
            find(Aggregate.Kind.MAX, ReadingFilters.between(layout.time(), earliest, first - 1), times);
        }
        return times;
    }

    /**
     * Times that include those of the first readings after the bounds. Without one, the reading before it would not
     * hold.
     */
    TimeRanges after() {
        TimeRanges times = new TimeRanges(MAX_RANGES);
        long last = layout.bounds().last();
        if (last != Long.MAX_VALUE) {
            find(Aggregate.Kind.MIN, ReadingFilters.between(layout.time(), last + 1, Long.MAX_VALUE), times);
        }
        return times;
    }

    private void find(Aggregate.Kind nearest, Expr outside, TimeRanges times) {
        Fragment.Group group =
                new Fragment.Group(layout.series(), List.of(new Aggregate(nearest, layout.time(), null)));
        for (Expr isReading :
                layout.signals().stream().map(HeldSignal::isReading).distinct().toList()) {
            try (HashAggregation merged = new HashAggregation(group)) {
                source.run(ReadingFilters.allOf(List.of(outside, isReading)), group, partial -> {
                    merged.merge(partial);
                    return true;
                });
                merged.pushResults(block -> {
                    Vector found = block.vectors().get(layout.series().size());
                    for (int row = 0; row < block.rows(); row++) {
                        if (!found.isNull(row)) {
                            times.add(VectorOps.longs(found)[row], VectorOps.longs(found)[row]);
                        }
                    }
                    return true;
                });
            }
        }
    }
}
