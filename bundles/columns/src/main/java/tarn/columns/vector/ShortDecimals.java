package tarn.columns.vector;

import tarn.api.data.Vector;

/**
 * Converts short decimals: doubles that represent a number of at most 15 digits, at most 9 of them after the point. No
 * two such numbers share a double, so each converts back to an integer count of units and can be summed exactly.
 */
public final class ShortDecimals {
    public static final int MAX_SCALE = 9;
    public static final int NOT_SHORT = Vector.Doubles.NO_SCALE;

    public static final double UNITS_LIMIT = 1e15;
    private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};

    /** Adding this to a double leaves the nearest integer in its low bits. */
    private static final double ROUNDING_BIAS = 0x1.8p52;

    private static final long ROUNDING_BIAS_BITS = Double.doubleToRawLongBits(ROUNDING_BIAS);

    private ShortDecimals() {}

    /** The fewest decimal places that hold a value exactly, or {@link #NOT_SHORT}. */
    public static int scaleOf(double value) {
        if (value != 0 && !mayBeShort(value)) {
            return NOT_SHORT;
        }
        for (int scale = 0; scale <= MAX_SCALE; scale++) {
            if (fits(value, POWERS_OF_TEN[scale])) {
                return scale;
            }
        }
        return NOT_SHORT;
    }

    /**
     * The fewest decimal places that hold every value, as {@link Vector.Doubles#scale()} requires, or
     * {@link #NOT_SHORT}.
     */
    public static int scaleOf(double[] values, int rows) {
        int scale = 0;
        double largest = 0;
        for (int row = 0; row < rows; row++) {
            double value = values[row];
            if (!fits(value, POWERS_OF_TEN[scale])) {
                int needed = scaleOf(value);
                if (needed <= scale) {
                    return NOT_SHORT;
                }
                scale = needed;
            }
            largest = Math.max(largest, Math.abs(value));
        }
        return fits(largest, POWERS_OF_TEN[scale]) ? scale : NOT_SHORT;
    }

    /** Converts a short decimal to units of a scale that holds it exactly. */
    public static long toUnits(double value, int scale) {
        return toUnitsByPower(value, POWERS_OF_TEN[scale]);
    }

    /** The double nearest to units / 10^scale, for units of at most 15 digits. */
    public static double fromUnits(long units, int scale) {
        return (double) units / POWERS_OF_TEN[scale];
    }

    public static double powerOfTen(int scale) {
        return POWERS_OF_TEN[scale];
    }

    public static long toUnitsByPower(double value, double power) {
        return Double.doubleToRawLongBits(value * power + ROUNDING_BIAS) - ROUNDING_BIAS_BITS;
    }

    public static boolean fits(double value, double power) {
        double units = Math.rint(value * power);
        return units / power == value && Math.abs(units) < UNITS_LIMIT;
    }

    /**
     * A quick test without a division. It is true for every short decimal but zero, and false for nearly every other
     * double. Zero, which null rows hold, may go to either the exact sum or the float sum.
     */
    public static boolean mayBeShort(double value) {
        double units = value * 1e9;
        return Math.abs(units - Math.rint(units)) < Math.abs(units) * 0x1p-51;
    }
}
