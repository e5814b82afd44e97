package tarn.query.engine.window.sliding;

import static tarn.columns.expression.VectorArithmetic.roundingError;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.expression.VectorArithmetic;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.window.frame.WindowBlock;

/**
 * SUM and AVG of frames. As in the plain aggregate, integers and short decimals are added exactly, and other floats
 * apart.
 */
final class SlidingSums implements SlidingValues {
    private final PartitionRings rings;
    private final ColumnType resultType;
    private final boolean average;
    private final PrefixSums exactSums;
    private @Nullable SlidingFloatSums floatSums;
    private int scale;
    private long[] units = {};
    private double[] rest = {};

    SlidingSums(PartitionRings rings, ColumnType resultType, boolean average) {
        this.rings = rings;
        this.resultType = resultType;
        this.average = average;
        exactSums = new PrefixSums(rings);
    }

    @Override
    public void write(WindowBlock block, int[] slots, Vector values) {
        int rows = block.rows();
        if (values instanceof Vector.Longs integers) {
            exactSums.write(block, slots, integers.values());
            return;
        }
        Vector.Doubles floats = (Vector.Doubles) VectorOps.convert(values, rows, ColumnType.FLOAT);
        units = units.length < rows ? new long[rows] : units;
        rest = rest.length < rows ? new double[rows] : rest;
        if (floats.scale() == scale) {
            double power = ShortDecimals.powerOfTen(scale);
            for (int row = 0; row < rows; row++) {
                units[row] = ShortDecimals.toUnitsByPower(floats.values()[row], power);
            }
            Arrays.fill(rest, 0, floatSums == null ? 0 : rows, 0);
        } else {
            raiseScale(floats.scale());
            split(floats.values(), rows);
        }
        exactSums.write(block, slots, units);
        if (floatSums != null) {
            floatSums.write(slots, rest, rows);
        }
    }

    /** Puts each value into either the units or the rest. */
    private void split(double[] values, int rows) {
        boolean hasRest = false;
        double power = ShortDecimals.powerOfTen(scale);
        for (int row = 0; row < rows; row++) {
            double value = values[row];
            boolean mayBeShort = value == 0 || ShortDecimals.mayBeShort(value);
            boolean fits = mayBeShort && ShortDecimals.fits(value, power);
            if (mayBeShort && !fits && raiseScale(ShortDecimals.scaleOf(value))) {
                split(values, rows);
                return;
            }
            units[row] = fits ? ShortDecimals.toUnitsByPower(value, power) : 0;
            rest[row] = fits ? 0 : value;
            hasRest |= !fits;
        }
        if (hasRest && floatSums == null) {
            floatSums = new SlidingFloatSums(rings);
        }
    }

    private boolean raiseScale(int needed) {
        if (needed <= scale) {
            return false;
        }
        exactSums.multiply((long) ShortDecimals.powerOfTen(needed - scale));
        scale = needed;
        return true;
    }

    @Override
    public Vector read(FrameSlots frames, long[] counts, boolean @Nullable [] empty) {
        int rows = frames.rows;
        if (resultType == ColumnType.INT) {
            long[] sums = new long[rows];
            long[] lacking = exactSums.read(frames, sums);
            if (lacking != null && Arrays.stream(lacking).anyMatch(carry -> carry != 0)) {
                throw ScalarValues.overflowError(ColumnType.INT);
            }
            return new Vector.Longs(resultType, sums, empty);
        }
        units = units.length < rows ? new long[rows] : units;
        long[] lacking = exactSums.read(frames, units);
        double[] results = new double[rows];
        if (floatSums != null) {
            floatSums.read(frames);
        }
        if (lacking == null && floatSums == null && divideExactly(counts, results)) {
            return new Vector.Doubles(results, empty, average ? Vector.Doubles.NO_SCALE : scale);
        }
        for (int row = 0; row < rows; row++) {
            results[row] = divide(row, lacking == null ? 0 : lacking[row], average ? Math.max(1, counts[row]) : 1);
        }
        return new Vector.Doubles(results, empty);
    }

    /** Returns false if some sum may be too long for a short decimal. */
    private boolean divideExactly(long[] counts, double[] results) {
        double power = ShortDecimals.powerOfTen(scale);
        long magnitudes = 0;
        for (int row = 0; row < results.length; row++) {
            magnitudes |= units[row] ^ (units[row] >> 63);
            results[row] = (double) units[row] / (average ? power * (double) Math.max(1, counts[row]) : power);
        }
        return magnitudes < ShortDecimals.UNITS_LIMIT;
    }

    /** Works at twice a double's precision, so that the result is rounded only once. */
    private double divide(int row, long carry, long count) {
        double sum = floatSums == null ? 0 : floatSums.sums[row];
        double error = floatSums == null ? 0 : floatSums.errors[row];
        if (units[row] == 0 && carry == 0) {
            return VectorArithmetic.requireFinite((sum + error) / (double) count);
        }
        double upper = (double) carry * 0x1p64;
        double middle = (double) (units[row] >> 32) * 0x1p32;
        double lower = (double) (units[row] & 0xFFFF_FFFFL);
        double total = (upper + middle) + lower;
        double totalError = roundingError(upper, middle) + roundingError(upper + middle, lower);
        double power = ShortDecimals.powerOfTen(scale);
        double exact = total / power;
        error += (Math.fma(-exact, power, total) + totalError) / power + roundingError(exact, sum);
        sum += exact;
        double quotient = sum / (double) count;
        return VectorArithmetic.requireFinite(
                quotient + (Math.fma(-quotient, (double) count, sum) + error) / (double) count);
    }
}
