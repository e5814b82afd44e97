package tarn.columns.codec;

/** Doubles, as whole numbers of a decimal unit where that is exact, and otherwise by their bits. */
final class DoubleCodec {
    private static final int BITS = 0;
    static final int SIGN_LAST = 1;
    static final int DECIMAL = 2;

    private static final double[] POWERS = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};

    /** Longer decimals save little, and a full double can look like one by chance. */
    private static final double MOST_UNITS = 1e13;

    private static final int SAMPLES = 64;

    private DoubleCodec() {}

    static void write(ByteWriter out, double[] values, int count) {
        int scale = likelyScale(values, count);
        if (scale < 0 || !writeDecimals(out, values, count, scale)) {
            writeBits(out, values, count);
        }
    }

    /** Readings of like size share their top bits, which frames leave out. A sign that varies is moved out of the way. */
    private static void writeBits(ByteWriter out, double[] values, int count) {
        long[] bits = new long[count];
        long any = 0;
        for (int i = 0; i < count; i++) {
            bits[i] = Double.doubleToRawLongBits(values[i]);
            any |= bits[i];
        }
        if (any < 0) {
            for (int i = 0; i < count; i++) {
                bits[i] = Long.rotateLeft(bits[i], 1);
            }
        }
        out.writeByte(any < 0 ? SIGN_LAST : BITS);
        IntegerCodec.write(out, bits, count);
    }

    /** The digits after the point that a sample needs; -1 if much of it is no short decimal. */
    private static int likelyScale(double[] values, int count) {
        int stride = (count / SAMPLES) | 1;
        int misfitsLeft = count / stride / 4;
        int scale = 0;
        for (int i = 0; i < count; i += stride) {
            int needed = scale;
            while (needed < POWERS.length && !exact(values[i], units(values[i], POWERS[needed]), POWERS[needed])) {
                needed++;
            }
            if (needed < POWERS.length) {
                scale = needed;
            } else if (misfitsLeft-- == 0) {
                return -1;
            }
        }
        return scale;
    }

    /** Values that the scale does not fit are listed afterwards. Writes nothing if there are too many of them. */
    private static boolean writeDecimals(ByteWriter out, double[] values, int count, int scale) {
        double power = POWERS[scale];
        long[] units = new long[count];
        int misfits = 0;
        long last = 0;
        for (int i = 0; i < count; i++) {
            long candidate = units(values[i], power);
            if (exact(values[i], candidate, power)) {
                last = candidate;
            } else {
                misfits++;
            }
            units[i] = last;
        }
        if (misfits > count / 4) {
            return false;
        }
        long[] places = new long[misfits];
        long[] bits = new long[misfits];
        int found = 0;
        for (int i = 0; found < misfits; i++) {
            if (!exact(values[i], units(values[i], power), power)) {
                places[found] = i;
                bits[found++] = Double.doubleToRawLongBits(values[i]);
            }
        }
        out.writeByte(DECIMAL);
        out.writeByte(scale);
        IntegerCodec.write(out, units, count);
        out.writeUnsigned(misfits);
        IntegerCodec.write(out, places, misfits);
        IntegerCodec.write(out, bits, misfits);
        return true;
    }

    private static long units(double value, double power) {
        double units = Math.rint(value * power);
        return Math.abs(units) < MOST_UNITS ? (long) units : 0;
    }

    private static boolean exact(double value, long units, double power) {
        return Double.doubleToRawLongBits(units / power) == Double.doubleToRawLongBits(value);
    }

    static double power(int scale) {
        return POWERS[scale];
    }
}
