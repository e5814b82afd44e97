package tarn.query.engine.series.held;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.series.SeriesBoundaries;

/**
 * Joins the spans of each series, which come sorted by series and then by their first row. It credits each span, and
 * the stretch that leads up to it, to their buckets. Once two spans overlap its sums are worthless, and it only notes
 * overlaps.
 */
final class SpanStitcher implements BlockSink {
    private final List<HeldSignal> signals;
    private final HoldBounds bounds;
    private final int keyCount;
    private final BucketCredits credits;
    private final SpanOverlaps overlaps;
    private final SeriesBoundaries boundaries = new SeriesBoundaries();

    /** The place of the series' latest row so far. */
    private final long[] reach = new long[SpanColumns.PLACE_WIDTH];

    /** Each signal's latest reading in the series so far. */
    private final long[] lastTimes;

    private final long[] lastValues;

    /** The current block, by column and then by span. */
    private final long[][] spans;

    SpanStitcher(HeldValuesLayout layout, BucketCredits credits) {
        signals = layout.signals();
        bounds = layout.bounds();
        keyCount = layout.series().size();
        this.credits = credits;
        overlaps = new SpanOverlaps(layout.series());
        lastTimes = new long[signals.size()];
        lastValues = new long[signals.size()];
        spans = new long[SpanColumns.width(signals.size())][];
    }

    SpanOverlaps overlaps() {
        return overlaps;
    }

    /** Takes the series' keys, followed by the columns of spans. */
    @Override
    public boolean accept(Block block) {
        List<Vector> keys = block.vectors().subList(0, keyCount);
        boolean[] seriesStarts = boundaries.starts(keys, block.rows());
        Arrays.setAll(spans, i -> VectorOps.longs(block.vectors().get(keyCount + i)));
        for (int span = 0; span < block.rows(); span++) {
            if (seriesStarts[span]) {
                Arrays.fill(reach, Long.MIN_VALUE);
                Arrays.fill(lastTimes, SpanColumns.NO_READING);
                credits.startSeries(keys, span);
                overlaps.startSeries();
            }
            checkOverlap(keys, span);
            for (int signal = 0; signal < signals.size() && overlaps.isEmpty(); signal++) {
                stitch(signal, span);
            }
        }
        return true;
    }

    private void checkOverlap(List<Vector> keys, int span) {
        long first = spans[SpanColumns.FIRST][span];
        long last = spans[SpanColumns.LAST][span];
        if (bounds.contains(first)) {
            overlaps.extend(first, last);
        }
        if (compareWithReach(SpanColumns.FIRST, span) < 0) {
            overlaps.add(keys, span, first, Math.min(last, reach[0]));
        }
        if (compareWithReach(SpanColumns.LAST, span) > 0) {
            Arrays.setAll(reach, i -> spans[SpanColumns.LAST + i][span]);
        }
    }

    private int compareWithReach(int place, int span) {
        int order = 0;
        for (int i = 0; i < reach.length && order == 0; i++) {
            order = Long.compare(spans[place + i][span], reach[i]);
        }
        return order;
    }

    private void stitch(int signal, int span) {
        int start = SpanColumns.signalStart(signal);
        long time = spans[start + SpanColumns.FIRST_TIME][span];
        if (time == SpanColumns.NO_READING) {
            return;
        }
        boolean counter = signals.get(signal).counter();
        long value = spans[start + SpanColumns.FIRST_VALUE][span];
        boolean follows = lastTimes[signal] != SpanColumns.NO_READING;
        long maxHold = signals.get(signal).maxHold();
        if (follows && (counter || lastValues[signal] != SpanColumns.FAILED_POLL)) {
            long until = lastTimes[signal] + Math.min(time - lastTimes[signal], maxHold);
            credits.addStretch(
                    signal,
                    Math.max(lastTimes[signal], bounds.from()),
                    Math.min(until, bounds.until()),
                    counter ? 0 : Double.longBitsToDouble(lastValues[signal]));
        }
        if (bounds.contains(time) && (counter || value != SpanColumns.FAILED_POLL)) {
            credits.add(signal, time, spans[start + SpanColumns.HELD][span], spans[start + SpanColumns.AMOUNT][span]);
            if (counter && follows && time - lastTimes[signal] <= maxHold) {
                credits.add(signal, time, 0, rise(signal, value));
            }
        }
        lastTimes[signal] = spans[start + SpanColumns.LAST_TIME][span];
        lastValues[signal] = spans[start + SpanColumns.LAST_VALUE][span];
    }

    private long rise(int signal, long value) {
        if (signals.get(signal).value().type() == ColumnType.INT) {
            return SpanSummer.addIntegerRise(0, lastValues[signal], value);
        }
        double previous = Double.longBitsToDouble(lastValues[signal]);
        double next = Double.longBitsToDouble(value);
        return next < previous ? value : Double.doubleToRawLongBits(BucketCredits.addDecimals(next, -previous));
    }
}
