package tarn.columns.aggregate;

import static tarn.columns.expression.VectorArithmetic.roundingError;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.expression.VectorArithmetic;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.TextNumbers;
import tarn.columns.vector.VectorOps;

/**
 * Computes SUM and AVG. Integers and {@linkplain ShortDecimals short decimals} are added exactly. Other doubles use
 * compensated summation, at twice a double's precision, so that the order of the rows does not show in the result.
 */
final class SumAccumulator extends AggregateAccumulator {
    /** The units of this many short decimals cannot overflow a long. */
    private static final int MAX_ROWS_WITHOUT_OVERFLOW = 8_192;

    private final ColumnType resultType;
    private final boolean average;
    private final ExactDecimalSums exactSums;
    private final TextNumbers parser = new TextNumbers();
    private long[] counts = {};

    /** Two entries per group: the sum of its full-precision doubles (the state's "rest"), then its rounding error. */
    private double[] floatSums = {};

    SumAccumulator(ColumnType resultType, boolean average, MemoryBudget.Reservation memory) {
        super(memory);
        this.resultType = resultType;
        this.average = average;
        exactSums = new ExactDecimalSums(memory);
    }

    @Override
    public void resize(int groups) {
        exactSums.resize(groups);
        counts = memory.resize(counts, groups);
        floatSums = memory.resize(floatSums, groups * 2);
    }

    // A null row holds 0, so only the count needs to check for nulls.
    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector vector = inputs.get(0);
        if (vector instanceof Vector.Texts texts) {
            addTexts(groups, texts, from, to);
            return;
        }
        CountAccumulator.countNonNullByGroup(counts, groups, vector.nulls(), from, to);
        if (!(vector instanceof Vector.Doubles doubles)) {
            addIntegers(groups, VectorOps.longs(vector), from, to);
        } else if (doubles.scale() == Vector.Doubles.NO_SCALE) {
            addMixedDoubles(groups, doubles.values(), from, to);
        } else {
            addShortDecimals(groups, doubles.values(), doubles.scale(), from, to);
        }
    }

    private void addTexts(int[] groups, Vector.Texts texts, int from, int to) {
        for (int row = from; row < to; row++) {
            double nearest = texts.isNull(row) ? Double.NaN : parser.nearest(texts, row);
            if (!Double.isNaN(nearest)) {
                counts[groups[row]]++;
                addDouble(groups[row], nearest);
            }
            if (TextNumbers.mayBeRounded(nearest)) {
                BigDecimal lostDigits = TextNumbers.exactValue(texts, row).subtract(new BigDecimal(nearest));
                addToFloatSum(groups[row], lostDigits.doubleValue());
            }
        }
    }

    private void addIntegers(int[] groups, long[] values, int from, int to) {
        for (int row = from; row < to; row++) {
            row = exactSums.addUntilOverflow(groups, values, row, to);
            if (row < to) {
                exactSums.add(groups[row], values[row]);
            }
        }
    }

    private void addShortDecimals(int[] groups, double[] values, int scale, int from, int to) {
        double power = ShortDecimals.powerOfTen(scale);
        exactSums.raiseScale(scale);
        if (exactSums.scale() == scale) {
            for (int row = from; row < to; row++) {
                exactSums.add(groups[row], ShortDecimals.toUnitsByPower(values[row], power));
            }
        } else {
            for (int row = from; row < to; row++) {
                exactSums.add(groups[row], ShortDecimals.toUnitsByPower(values[row], power), scale);
            }
        }
    }

    private void addMixedDoubles(int[] groups, double[] values, int from, int to) {
        for (int row = from; row < to; row++) {
            row = addFullPrecisionDoubles(groups, values, row, to);
            if (row < to) {
                addDouble(groups[row], values[row]);
            }
        }
    }

    /** Returns the first row that may be a short decimal. Leaving that to the caller keeps this loop free of calls. */
    private int addFullPrecisionDoubles(int[] groups, double[] values, int from, int to) {
        for (int row = from; row < to; row++) {
            if (ShortDecimals.mayBeShort(values[row])) {
                return row;
            }
            addToFloatSum(groups[row], values[row]);
        }
        return to;
    }

    @Override
    public void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Vector vector = inputs.get(0);
        if (vector.type().text()) {
            super.addRun(group, inputs, from, to, scratch);
            return;
        }
        counts[group] += CountAccumulator.countNonNull(vector.nulls(), from, to);
        if (!(vector instanceof Vector.Doubles doubles)) {
            addIntegerRun(group, VectorOps.longs(vector), from, to);
        } else if (doubles.scale() == Vector.Doubles.NO_SCALE) {
            addMixedDoubleRun(group, doubles.values(), from, to);
        } else {
            double power = ShortDecimals.powerOfTen(doubles.scale());
            for (int at = from; at < to; at += MAX_ROWS_WITHOUT_OVERFLOW) {
                exactSums.add(
                        group,
                        sumUnits(doubles.values(), power, at, Math.min(to, at + MAX_ROWS_WITHOUT_OVERFLOW)),
                        doubles.scale());
            }
        }
    }

    private static long sumUnits(double[] values, double power, int from, int to) {
        long units = 0;
        for (int row = from; row < to; row++) {
            units += ShortDecimals.toUnitsByPower(values[row], power);
        }
        return units;
    }

    /** Also sums the values' upper 32 bits. That sum cannot overflow, and shows whether the 64-bit sum may have. */
    private void addIntegerRun(int group, long[] values, int from, int to) {
        long sum = 0;
        long highHalves = 0;
        for (int row = from; row < to; row++) {
            sum += values[row];
            highHalves += values[row] >> 32;
        }
        if (Math.abs(highHalves) + (to - from) < 1L << 31) {
            exactSums.add(group, sum);
        } else {
            for (int row = from; row < to; row++) {
                exactSums.add(group, values[row]);
            }
        }
    }

    private void addMixedDoubleRun(int group, double[] values, int from, int to) {
        int row = addFullPrecisionRun(group, values, from, to);
        while (row < to) {
            addDouble(group, values[row++]);
            row = addSmallDoubleRun(group, values, row, Math.min(to, row + MAX_ROWS_WITHOUT_OVERFLOW));
            row = addFullPrecisionRun(group, values, row, to);
        }
    }

    /**
     * Adds values until one is too large for the greatest scale, and returns its row. It has no branch on whether a
     * value is short, since about half of the differences of two readings are.
     */
    private int addSmallDoubleRun(int group, double[] values, int from, int to) {
        double sum = floatSums[2 * group];
        double compensation = floatSums[2 * group + 1];
        long units = 0;
        int scale = ShortDecimals.MAX_SCALE;
        double power = ShortDecimals.powerOfTen(scale);
        int row = from;
        for (double limit = ShortDecimals.UNITS_LIMIT / power; row < to && Math.abs(values[row]) < limit; row++) {
            long bits = Double.doubleToRawLongBits(values[row]);
            long difference = bits ^ Double.doubleToRawLongBits(Math.rint(values[row] * power) / power);
            long notShort = (difference | -difference) >> 63;
            units += ShortDecimals.toUnitsByPower(values[row], power) & ~notShort;
            double rest = Double.longBitsToDouble(bits & notShort);
            compensation += roundingError(sum, rest);
            sum += rest;
        }
        floatSums[2 * group] = sum;
        floatSums[2 * group + 1] = compensation;
        for (; scale > exactSums.scale() && units % 10 == 0; scale--) {
            units /= 10;
        }
        exactSums.add(group, units, scale);
        return row;
    }

    private int addFullPrecisionRun(int group, double[] values, int from, int to) {
        double sum = floatSums[2 * group];
        double compensation = floatSums[2 * group + 1];
        int row = from;
        for (; row < to && !ShortDecimals.mayBeShort(values[row]); row++) {
            compensation += roundingError(sum, values[row]);
            sum += values[row];
        }
        floatSums[2 * group] = sum;
        floatSums[2 * group + 1] = compensation;
        return row;
    }

    private void addDouble(int group, double value) {
        int scale = ShortDecimals.fits(value, ShortDecimals.powerOfTen(exactSums.scale()))
                ? exactSums.scale()
                : ShortDecimals.scaleOf(value);
        if (scale == ShortDecimals.NOT_SHORT) {
            addToFloatSum(group, value);
        } else {
            exactSums.add(group, ShortDecimals.toUnits(value, scale), scale);
        }
    }

    private void addToFloatSum(int group, double value) {
        double sum = floatSums[2 * group];
        floatSums[2 * group] = sum + value;
        floatSums[2 * group + 1] += roundingError(sum, value);
    }

    @Override
    public void merge(int[] groups, List<Vector> state, int rows) {
        long[] partialCounts = VectorOps.longs(state.get(0));
        long[] units = VectorOps.longs(state.get(1));
        long[] scales = VectorOps.longs(state.get(2));
        double[] partialFloatSums = VectorOps.doubles(state.get(3));
        if (state.get(0).nulls() == null && hasOnlyUnits(scales, partialFloatSums, rows)) {
            for (int row = 0; row < rows; row++) {
                counts[groups[row]] += partialCounts[row];
            }
            addIntegers(groups, units, 0, rows);
            return;
        }
        for (int row = 0; row < rows; row++) {
            if (!state.get(0).isNull(row)) {
                counts[groups[row]] += partialCounts[row];
                if (units[row] != 0) {
                    exactSums.add(groups[row], units[row], (int) scales[row]);
                }
                if (partialFloatSums[row] != 0) {
                    addToFloatSum(groups[row], partialFloatSums[row]);
                }
            }
        }
    }

    /** Whether every state is at the shared scale and has no float sum. That is true of most columns. */
    private boolean hasOnlyUnits(long[] scales, double[] partialFloatSums, int rows) {
        long scale = exactSums.scale();
        long others = 0;
        for (int row = 0; row < rows; row++) {
            others |= (scales[row] ^ scale) | Double.doubleToRawLongBits(partialFloatSums[row]);
        }
        return others == 0;
    }

    @Override
    public List<Vector> state(int from, int to) {
        long[] units = new long[to - from];
        double[] floatSum = new double[to - from];
        for (int group = from; group < to; group++) {
            units[group - from] = exactSums.units(group);
            floatSum[group - from] = VectorArithmetic.requireFinite(floatSums[2 * group]);
        }
        return List.of(
                new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null),
                new Vector.Longs(ColumnType.INT, units, null),
                VectorOps.constant(ColumnType.INT, exactSums.scale(), to - from),
                new Vector.Doubles(floatSum, null));
    }

    @Override
    public void pushExtraStates(PartialStateSink sink) {
        int end = counts.length;
        while (end > 0
                && floatSums[2 * end - 1] == 0
                && exactSums.overflow(end - 1).signum() == 0) {
            end--;
        }
        for (int from = 0; from < end; from += BlockOps.MAX_ROWS) {
            SumStateBuilder states = new SumStateBuilder();
            IntStream.Builder groups = IntStream.builder();
            for (int group = from; group < Math.min(end, from + BlockOps.MAX_ROWS); group++) {
                int before = states.size();
                if (floatSums[2 * group + 1] != 0) {
                    states.add(0, 0, 0, floatSums[2 * group + 1]);
                }
                states.addExact(exactSums.overflow(group));
                for (int row = before; row < states.size(); row++) {
                    groups.add(group);
                }
            }
            if (states.size() > 0) {
                sink.accept(groups.build().toArray(), states.build(), states.size());
            }
        }
    }

    @Override
    public Vector result(int from, int to) {
        boolean[] nulls = new boolean[to - from];
        long[] integers = new long[resultType == ColumnType.INT ? to - from : 0];
        double[] floats = new double[to - from - integers.length];
        for (int group = from; group < to; group++) {
            if (counts[group] == 0) {
                nulls[group - from] = true;
            } else if (resultType == ColumnType.INT) {
                integers[group - from] = integerTotal(group);
            } else {
                floats[group - from] = VectorArithmetic.requireFinite(divideTotal(group, average ? counts[group] : 1));
            }
        }
        boolean[] missing = VectorOps.anyTrue(nulls, 0, nulls.length) ? nulls : null;
        return resultType == ColumnType.INT
                ? new Vector.Longs(resultType, integers, missing)
                : new Vector.Doubles(floats, missing);
    }

    /** An integer sum has a float part only if a database sent one, to carry the low digits of a sum beyond 64 bits. */
    private long integerTotal(int group) {
        if (exactSums.scale() == 0 && floatSums[2 * group] == 0 && exactSums.fitsDouble(group)) {
            return exactSums.units(group);
        }
        try {
            return exactSums
                    .total(group)
                    .add(BigDecimal.valueOf((long) floatSums[2 * group]))
                    .longValueExact();
        } catch (ArithmeticException tooLarge) {
            throw ScalarValues.overflowError(ColumnType.INT);
        }
    }

    /** Divides a group's total. An exact total is rounded only once. */
    private double divideTotal(int group, long divisor) {
        double floatSum = VectorArithmetic.requireFinite(floatSums[2 * group]);
        double compensation = VectorArithmetic.requireFinite(floatSums[2 * group + 1]);
        double scaledDivisor = (double) divisor * ShortDecimals.powerOfTen(exactSums.scale());
        if (exactSums.fitsDouble(group) && floatSum + compensation != 0) {
            double power = ShortDecimals.powerOfTen(exactSums.scale());
            double units = (double) exactSums.units(group);
            double exactPart = units / power;
            double exactPartError = Math.fma(-exactPart, power, units) / power;
            return ((exactPart + floatSum) + (roundingError(exactPart, floatSum) + exactPartError + compensation))
                    / (double) divisor;
        }
        if (exactSums.fitsDouble(group) && scaledDivisor < 0x1p53) {
            return (double) exactSums.units(group) / scaledDivisor;
        }
        if (floatSum + compensation == 0) {
            return exactSums
                    .total(group)
                    .divide(BigDecimal.valueOf(divisor), MathContext.DECIMAL128)
                    .doubleValue();
        }
        return exactSums
                        .total(group)
                        .add(new BigDecimal(floatSum))
                        .add(new BigDecimal(compensation))
                        .doubleValue()
                / (double) divisor;
    }
}
