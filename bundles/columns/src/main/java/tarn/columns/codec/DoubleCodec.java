package tarn.columns.codec;

/** Encodes doubles as scaled integers where that is exact, and otherwise as their raw bits. */
final class DoubleCodec {
    private static final int RAW_BITS = 0;
    static final int SIGN_ROTATED = 1;
    static final int DECIMAL = 2;

    private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};

    /** Longer decimals compress little, and a full-precision double can look like one by chance. */
    private static final double MAX_UNITS = 1e13;

    private static final int SAMPLE_SIZE = 64;

    private DoubleCodec() {}

    static void write(ByteWriter out, double[] values, int count) {
        int scale = estimateScale(values, count);
        if (scale < 0 || !writeDecimals(out, values, count, scale)) {
            writeBits(out, values, count);
        }
    }

    /**
     * Values of similar size share their top bits, which bit-packing omits. If any value is negative, the sign bit is
     * rotated to the low end so that it does not spoil this.
     */
    private static void writeBits(ByteWriter out, double[] values, int count) {
        long[] bits = new long[count];
        long allBitsOr = 0;
        for (int i = 0; i < count; i++) {
            bits[i] = Double.doubleToRawLongBits(values[i]);
            allBitsOr |= bits[i];
        }
        if (allBitsOr < 0) {
            for (int i = 0; i < count; i++) {
                bits[i] = Long.rotateLeft(bits[i], 1);
            }
        }
        out.writeByte(allBitsOr < 0 ? SIGN_ROTATED : RAW_BITS);
        IntegerCodec.write(out, bits, count);
    }

    /** Estimates the decimal places needed from a sample. Returns -1 if over a quarter of the sample fits no scale. */
    private static int estimateScale(double[] values, int count) {
        int stride = (count / SAMPLE_SIZE) | 1;
        int exceptionsAllowed = count / stride / 4;
        int scale = 0;
        for (int i = 0; i < count; i += stride) {
            int needed = scale;
            while (needed < POWERS_OF_TEN.length
                    && !isExact(values[i], toUnits(values[i], POWERS_OF_TEN[needed]), POWERS_OF_TEN[needed])) {
                needed++;
            }
            if (needed < POWERS_OF_TEN.length) {
                scale = needed;
            } else if (exceptionsAllowed-- == 0) {
                return -1;
            }
        }
        return scale;
    }

    /**
     * Values that do not fit the scale are written afterwards as exceptions. If they are over a quarter of all values,
     * it writes nothing and returns false.
     */
    private static boolean writeDecimals(ByteWriter out, double[] values, int count, int scale) {
        double power = POWERS_OF_TEN[scale];
        long[] units = new long[count];
        int exceptions = 0;
        long last = 0;
        for (int i = 0; i < count; i++) {
            long candidate = toUnits(values[i], power);
            if (isExact(values[i], candidate, power)) {
                last = candidate;
            } else {
                exceptions++;
            }
            units[i] = last;
        }
        if (exceptions > count / 4) {
            return false;
        }
        long[] exceptionPositions = new long[exceptions];
        long[] exceptionBits = new long[exceptions];
        int found = 0;
        for (int i = 0; found < exceptions; i++) {
            if (!isExact(values[i], toUnits(values[i], power), power)) {
                exceptionPositions[found] = i;
                exceptionBits[found++] = Double.doubleToRawLongBits(values[i]);
            }
        }
        out.writeByte(DECIMAL);
        out.writeByte(scale);
        IntegerCodec.write(out, units, count);
        out.writeUnsigned(exceptions);
        IntegerCodec.write(out, exceptionPositions, exceptions);
        IntegerCodec.write(out, exceptionBits, exceptions);
        return true;
    }

    private static long toUnits(double value, double power) {
        double units = Math.rint(value * power);
        return Math.abs(units) < MAX_UNITS ? (long) units : 0;
    }

    private static boolean isExact(double value, long units, double power) {
        return Double.doubleToRawLongBits(units / power) == Double.doubleToRawLongBits(value);
    }

    static double powerOfTen(int scale) {
        return POWERS_OF_TEN[scale];
    }
}
