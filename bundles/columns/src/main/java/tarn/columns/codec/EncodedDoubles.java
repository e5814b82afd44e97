package tarn.columns.codec;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.vector.ShortDecimals;

/** Doubles as {@link DoubleCodec} wrote them, decoded on demand. */
final class EncodedDoubles {
    private final int encoding;
    private final int scale;
    private final EncodedIntegers numbers;

    /** The positions and raw bits of the values that do not fit the scale. */
    private final long[] exceptionPositions;

    private final long[] exceptionBits;

    EncodedDoubles(ByteReader in, int count) {
        encoding = in.readByte();
        scale = encoding == DoubleCodec.DECIMAL ? in.readByte() : Vector.Doubles.NO_SCALE;
        numbers = EncodedIntegers.open(in, count);
        int exceptions = encoding == DoubleCodec.DECIMAL ? in.readCount() : 0;
        exceptionPositions = EncodedIntegers.read(in, exceptions);
        exceptionBits = EncodedIntegers.read(in, exceptions);
    }

    /** The scale, as {@link Vector.Doubles#scale()} defines it. */
    int scale() {
        for (long bits : exceptionBits) {
            if (Double.longBitsToDouble(bits) != 0) {
                return Vector.Doubles.NO_SCALE;
            }
        }
        return scale <= ShortDecimals.MAX_SCALE ? scale : Vector.Doubles.NO_SCALE;
    }

    /** The values as integer units at {@link #scale()}, or null if some are not stored that way. */
    @Nullable
    EncodedIntegers units() {
        return exceptionPositions.length == 0 && scale() != Vector.Doubles.NO_SCALE ? numbers : null;
    }

    double[] decodeAll() {
        double[] values = toDoubles(numbers.decodeAll());
        for (int i = 0; i < exceptionPositions.length; i++) {
            values[(int) exceptionPositions[i]] = Double.longBitsToDouble(exceptionBits[i]);
        }
        return values;
    }

    /** Decodes the values at the first {@code count} positions, which must ascend. */
    double[] decodeAt(int[] positions, int count) {
        double[] values = toDoubles(numbers.decodeAt(positions, count));
        for (int i = 0; i < count && exceptionPositions.length > 0; i++) {
            int exception = Arrays.binarySearch(exceptionPositions, positions[i]);
            if (exception >= 0) {
                values[i] = Double.longBitsToDouble(exceptionBits[exception]);
            }
        }
        return values;
    }

    long heapBytes() {
        return numbers.heapBytes() + 16L * exceptionPositions.length;
    }

    private double[] toDoubles(long[] stored) {
        return encoding == DoubleCodec.DECIMAL
                ? fromUnits(stored, DoubleCodec.powerOfTen(scale))
                : fromBits(stored, encoding == DoubleCodec.SIGN_ROTATED ? 1 : 0);
    }

    private static double[] fromUnits(long[] units, double power) {
        double[] values = new double[units.length];
        for (int i = 0; i < units.length; i++) {
            values[i] = units[i] / power;
        }
        return values;
    }

    private static double[] fromBits(long[] bits, int rotation) {
        double[] values = new double[bits.length];
        for (int i = 0; i < bits.length; i++) {
            values[i] = Double.longBitsToDouble(Long.rotateRight(bits[i], rotation));
        }
        return values;
    }
}
