package tarn.metrics;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** A histogram of durations. Its state is a JDK array, so that the counts survive an update of this bundle. */
record LatencyHistogram(AtomicLongArray cells) {
    private static final double[] BOUNDS = {
        0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, Double.POSITIVE_INFINITY
    };
    /** The cell after the buckets holds the sum, in microseconds. */
    private static final int SUM_INDEX = BOUNDS.length;

    static AtomicLongArray newCells() {
        return new AtomicLongArray(SUM_INDEX + 1);
    }

    static double[] upperBounds() {
        return Arrays.copyOf(BOUNDS, BOUNDS.length);
    }

    void record(long nanos) {
        double seconds = nanos / 1e9;
        int bucket = 0;
        while (seconds > BOUNDS[bucket]) {
            bucket++;
        }
        cells.incrementAndGet(bucket);
        cells.addAndGet(SUM_INDEX, nanos / 1_000);
    }

    long[] bucketCounts() {
        return IntStream.range(0, SUM_INDEX).mapToLong(cells::get).toArray();
    }

    double totalSeconds() {
        return cells.get(SUM_INDEX) / 1e6;
    }
}
