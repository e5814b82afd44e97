package tarn.query.engine.series.held;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorOps;

/**
 * Fills in one signal's columns for the new spans of a block. Short decimals are summed as whole units, so they stay
 * exact.
 */
final class SpanSummer {
    private final long[] firstTimes;
    private final long[] firstValues;
    private final long[] lastTimes;
    private final long[] lastValues;
    private final long[] held;
    private final long[] amounts;
    private final long maxHold;
    private final int fromSpan;
    private final int toSpan;

    SpanSummer(long[][] columns, int signal, long maxHold, int fromSpan, int toSpan) {
        int start = SpanColumns.signalStart(signal);
        firstTimes = columns[start + SpanColumns.FIRST_TIME];
        firstValues = columns[start + SpanColumns.FIRST_VALUE];
        lastTimes = columns[start + SpanColumns.LAST_TIME];
        lastValues = columns[start + SpanColumns.LAST_VALUE];
        held = columns[start + SpanColumns.HELD];
        amounts = columns[start + SpanColumns.AMOUNT];
        this.maxHold = maxHold;
        this.fromSpan = fromSpan;
        this.toSpan = toSpan;
        Arrays.fill(firstTimes, fromSpan, toSpan, SpanColumns.NO_READING);
    }

    /** Sums each value times the time for which it holds. */
    void addStretches(Block rows, int[] spans, Vector.Doubles values, long @Nullable [] failedPolls) {
        long[] times = VectorOps.longs(rows.vectors().get(0));
        boolean[] nulls = values.nulls();
        double[] readings = values.values();
        double power = unitsPerOne(values, rows.rows());
        Arrays.fill(firstValues, fromSpan, toSpan, SpanColumns.FAILED_POLL);
        Arrays.fill(lastValues, fromSpan, toSpan, SpanColumns.FAILED_POLL);
        for (int row = 0; row < rows.rows(); row++) {
            boolean isNull = nulls != null && nulls[row];
            if (isNull && (failedPolls == null || failedPolls[row] == 0)) {
                continue;
            }
            int span = spans[row];
            long value = isNull ? SpanColumns.FAILED_POLL : bits(toUnits(readings[row], power));
            if (lastValues[span] != SpanColumns.FAILED_POLL) {
                long length = Math.min(times[row] - lastTimes[span], maxHold);
                held[span] += length;
                amounts[span] = bits(real(amounts[span]) + real(lastValues[span]) * length);
            } else if (firstValues[span] == SpanColumns.FAILED_POLL) {
                firstValues[span] = value;
                firstTimes[span] = firstTimes[span] == SpanColumns.NO_READING ? times[row] : firstTimes[span];
            }
            lastTimes[span] = times[row];
            lastValues[span] = value;
        }
        convertFromUnits(power);
    }

    /** Sums a counter's rises. */
    void addRises(Block rows, int[] spans, Vector values) {
        long[] times = VectorOps.longs(rows.vectors().get(0));
        boolean[] nulls = values.nulls();
        long[] integers = values instanceof Vector.Longs longs ? longs.values() : null;
        double[] floats = integers == null ? VectorOps.doubles(values) : new double[0];
        double power = values instanceof Vector.Doubles doubles ? unitsPerOne(doubles, rows.rows()) : 1;
        for (int row = 0; row < rows.rows(); row++) {
            if (nulls != null && nulls[row]) {
                continue;
            }
            int span = spans[row];
            long value = integers != null ? integers[row] : bits(toUnits(floats[row], power));
            if (firstTimes[span] == SpanColumns.NO_READING) {
                firstTimes[span] = times[row];
                firstValues[span] = value;
            } else if (times[row] - lastTimes[span] <= maxHold) {
                amounts[span] = integers != null
                        ? addIntegerRise(amounts[span], lastValues[span], value)
                        : bits(real(amounts[span]) + rise(real(lastValues[span]), real(value)));
            }
            lastTimes[span] = times[row];
            lastValues[span] = value;
        }
        convertFromUnits(power);
    }

    /** After a fall, the counter has risen from zero. */
    private static double rise(double previous, double value) {
        return value < previous ? value : value - previous;
    }

    static long addIntegerRise(long sum, long previous, long value) {
        try {
            return Math.addExact(sum, value < previous ? value : Math.subtractExact(value, previous));
        } catch (ArithmeticException overflow) {
            throw ScalarValues.overflowError(ColumnType.INT);
        }
    }

    /** 1 also if the values are not short decimals. */
    private static double unitsPerOne(Vector.Doubles values, int rows) {
        int scale = values.scale() == Vector.Doubles.NO_SCALE
                ? ShortDecimals.scaleOf(values.values(), rows)
                : values.scale();
        return ShortDecimals.powerOfTen(Math.max(scale, 0));
    }

    private static double toUnits(double value, double power) {
        return power == 1 ? value : Math.rint(value * power);
    }

    private void convertFromUnits(double power) {
        for (int span = fromSpan; span < toSpan && power != 1; span++) {
            firstValues[span] = fromUnits(firstValues[span], power);
            lastValues[span] = fromUnits(lastValues[span], power);
            amounts[span] = fromUnits(amounts[span], power);
        }
    }

    private static long fromUnits(long units, double power) {
        return units == SpanColumns.FAILED_POLL ? units : bits(real(units) / power);
    }

    private static long bits(double value) {
        return Double.doubleToRawLongBits(value);
    }

    private static double real(long bits) {
        return Double.longBitsToDouble(bits);
    }
}
