package tarn.columns.compute;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/**
 * SUM and AVG. Integers and short decimals are added exactly. Other doubles are added at twice a double's precision, so
 * that the order of adding does not show in the result.
 */
final class Sum extends Accumulator {
    /** So many units of a short decimal cannot overflow a long. */
    private static final int SAFE_ROWS = 8_192;

    private final ColumnType resultType;
    private final boolean average;
    private final ExactTotals exact;
    private long[] counts = {};

    /** For each group, the sum of its other doubles and then what rounding has taken from that. */
    private double[] rests = {};

    Sum(ColumnType resultType, boolean average, MemoryBudget.Reservation memory) {
        super(memory);
        this.resultType = resultType;
        this.average = average;
        exact = new ExactTotals(memory);
    }

    @Override
    void resize(int groups) {
        exact.resize(groups);
        counts = memory.resize(counts, groups);
        rests = memory.resize(rests, groups * 2);
    }

    // A null row holds 0, so only the count has to know of it.
    @Override
    void add(int[] groups, List<Vector> inputs, int from, int to) {
        Vector vector = inputs.get(0);
        Count.tally(counts, groups, vector.nulls(), from, to);
        if (!(vector instanceof Vector.Doubles doubles)) {
            addWhole(groups, Vectors.longs(vector), from, to);
        } else if (doubles.scale() == Vector.Doubles.NO_SCALE) {
            addAny(groups, doubles.values(), from, to);
        } else {
            addScaled(groups, doubles.values(), doubles.scale(), from, to);
        }
    }

    private void addWhole(int[] groups, long[] values, int from, int to) {
        for (int row = from; row < to; row++) {
            row = exact.addWhileTheyFit(groups, values, row, to);
            if (row < to) {
                exact.add(groups[row], values[row]);
            }
        }
    }

    private void addScaled(int[] groups, double[] values, int scale, int from, int to) {
        double power = Decimals.power(scale);
        exact.reach(scale);
        if (exact.scale() == scale) {
            for (int row = from; row < to; row++) {
                exact.add(groups[row], Decimals.unitsAt(values[row], power));
            }
        } else {
            for (int row = from; row < to; row++) {
                exact.add(groups[row], Decimals.unitsAt(values[row], power), scale);
            }
        }
    }

    private void addAny(int[] groups, double[] values, int from, int to) {
        for (int row = from; row < to; row++) {
            row = addLong(groups, values, row, to);
            if (row < to) {
                addOne(groups[row], values[row]);
            }
        }
    }

    /** Stops at the first value that may be a short decimal, which keeps this loop free of calls. */
    private int addLong(int[] groups, double[] values, int from, int to) {
        for (int row = from; row < to; row++) {
            if (Decimals.mayBeShort(values[row])) {
                return row;
            }
            addRest(groups[row], values[row]);
        }
        return to;
    }

    @Override
    void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Vector vector = inputs.get(0);
        counts[group] += Count.present(vector.nulls(), from, to);
        if (!(vector instanceof Vector.Doubles doubles)) {
            runOfWhole(group, Vectors.longs(vector), from, to);
        } else if (doubles.scale() == Vector.Doubles.NO_SCALE) {
            runOfAny(group, doubles.values(), from, to);
        } else {
            double power = Decimals.power(doubles.scale());
            for (int at = from; at < to; at += SAFE_ROWS) {
                exact.add(group, units(doubles.values(), power, at, Math.min(to, at + SAFE_ROWS)), doubles.scale());
            }
        }
    }

    private static long units(double[] values, double power, int from, int to) {
        long units = 0;
        for (int row = from; row < to; row++) {
            units += Decimals.unitsAt(values[row], power);
        }
        return units;
    }

    /** The high halves cannot overflow, and tell whether the plain sum has. */
    private void runOfWhole(int group, long[] values, int from, int to) {
        long sum = 0;
        long highHalves = 0;
        for (int row = from; row < to; row++) {
            sum += values[row];
            highHalves += values[row] >> 32;
        }
        if (Math.abs(highHalves) + (to - from) < 1L << 31) {
            exact.add(group, sum);
        } else {
            for (int row = from; row < to; row++) {
                exact.add(group, values[row]);
            }
        }
    }

    private void runOfAny(int group, double[] values, int from, int to) {
        for (int row = from; row < to; row++) {
            row = runOfLong(group, values, row, to);
            if (row < to) {
                addOne(group, values[row]);
            }
        }
    }

    private int runOfLong(int group, double[] values, int from, int to) {
        double sum = rests[2 * group];
        double lost = rests[2 * group + 1];
        int row = from;
        for (; row < to && !Decimals.mayBeShort(values[row]); row++) {
            lost += lostInAdding(sum, values[row]);
            sum += values[row];
        }
        rests[2 * group] = sum;
        rests[2 * group + 1] = lost;
        return row;
    }

    private void addOne(int group, double value) {
        int scale = Decimals.fits(value, Decimals.power(exact.scale())) ? exact.scale() : Decimals.scale(value);
        if (scale == Decimals.NOT_SHORT) {
            addRest(group, value);
        } else {
            exact.add(group, Decimals.units(value, scale), scale);
        }
    }

    private void addRest(int group, double value) {
        double sum = rests[2 * group];
        rests[2 * group] = sum + value;
        rests[2 * group + 1] += lostInAdding(sum, value);
    }

    /** Exactly what rounding takes from a + b (Knuth's two-sum). */
    private static double lostInAdding(double a, double b) {
        double sum = a + b;
        double fromB = sum - a;
        return (a - (sum - fromB)) + (b - fromB);
    }

    @Override
    void merge(int[] groups, List<Vector> state, int rows) {
        long[] partialCounts = Vectors.longs(state.get(0));
        long[] units = Vectors.longs(state.get(1));
        long[] scales = Vectors.longs(state.get(2));
        double[] partialRests = Vectors.doubles(state.get(3));
        if (state.get(0).nulls() == null && onlyUnits(scales, partialRests, rows)) {
            for (int row = 0; row < rows; row++) {
                counts[groups[row]] += partialCounts[row];
            }
            addWhole(groups, units, 0, rows);
            return;
        }
        for (int row = 0; row < rows; row++) {
            if (!state.get(0).isNull(row)) {
                counts[groups[row]] += partialCounts[row];
                if (units[row] != 0) {
                    exact.add(groups[row], units[row], (int) scales[row]);
                }
                if (partialRests[row] != 0) {
                    addRest(groups[row], partialRests[row]);
                }
            }
        }
    }

    /** Whether states are all in units of the shared scale, with no rest, as those of most columns are. */
    private boolean onlyUnits(long[] scales, double[] partialRests, int rows) {
        long scale = exact.scale();
        long others = 0;
        for (int row = 0; row < rows; row++) {
            others |= (scales[row] ^ scale) | Double.doubleToRawLongBits(partialRests[row]);
        }
        return others == 0;
    }

    @Override
    List<Vector> state(int from, int to) {
        long[] units = new long[to - from];
        double[] rest = new double[to - from];
        for (int group = from; group < to; group++) {
            units[group - from] = exact.units(group);
            rest[group - from] = Arithmetic.finite(rests[2 * group]);
        }
        return List.of(
                new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null),
                new Vector.Longs(ColumnType.INT, units, null),
                Vectors.constant(ColumnType.INT, exact.scale(), to - from),
                new Vector.Doubles(rest, null));
    }

    @Override
    void furtherStates(States sink) {
        int end = counts.length;
        while (end > 0 && rests[2 * end - 1] == 0 && exact.spilled(end - 1).signum() == 0) {
            end--;
        }
        for (int from = 0; from < end; from += Blocks.ROWS) {
            SumStates states = new SumStates();
            IntStream.Builder groups = IntStream.builder();
            for (int group = from; group < Math.min(end, from + Blocks.ROWS); group++) {
                int before = states.size();
                if (rests[2 * group + 1] != 0) {
                    states.add(0, 0, 0, rests[2 * group + 1]);
                }
                states.addExact(exact.spilled(group));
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
    Vector result(int from, int to) {
        boolean[] nulls = new boolean[to - from];
        long[] wholes = new long[resultType == ColumnType.INT ? to - from : 0];
        double[] reals = new double[to - from - wholes.length];
        for (int group = from; group < to; group++) {
            if (counts[group] == 0) {
                nulls[group - from] = true;
            } else if (resultType == ColumnType.INT) {
                wholes[group - from] = whole(group);
            } else {
                reals[group - from] = Arithmetic.finite(quotient(group, average ? counts[group] : 1));
            }
        }
        boolean[] missing = Vectors.anyTrue(nulls, 0, nulls.length) ? nulls : null;
        return resultType == ColumnType.INT
                ? new Vector.Longs(resultType, wholes, missing)
                : new Vector.Doubles(reals, missing);
    }

    /** A sum of integers has a rest only if a database gave it, for the low digits of a total past 64 bits. */
    private long whole(int group) {
        if (exact.scale() == 0 && rests[2 * group] == 0 && exact.isSmall(group)) {
            return exact.units(group);
        }
        try {
            return exact.total(group)
                    .add(BigDecimal.valueOf((long) rests[2 * group]))
                    .longValueExact();
        } catch (ArithmeticException tooLarge) {
            throw Values.overflow(ColumnType.INT);
        }
    }

    /** A group's total over a divisor. An exact total is rounded only once. */
    private double quotient(int group, long divisor) {
        double rest = Arithmetic.finite(rests[2 * group]);
        double lost = Arithmetic.finite(rests[2 * group + 1]);
        double scaledDivisor = (double) divisor * Decimals.power(exact.scale());
        if (exact.isSmall(group) && rest + lost != 0) {
            double power = Decimals.power(exact.scale());
            double units = (double) exact.units(group);
            double near = units / power;
            double missed = Math.fma(-near, power, units) / power;
            return ((near + rest) + (lostInAdding(near, rest) + missed + lost)) / (double) divisor;
        }
        if (exact.isSmall(group) && scaledDivisor < 0x1p53) {
            return (double) exact.units(group) / scaledDivisor;
        }
        if (rest + lost == 0) {
            return exact.total(group)
                    .divide(BigDecimal.valueOf(divisor), MathContext.DECIMAL128)
                    .doubleValue();
        }
        return exact.total(group)
                        .add(new BigDecimal(rest))
                        .add(new BigDecimal(lost))
                        .doubleValue()
                / (double) divisor;
    }
}
