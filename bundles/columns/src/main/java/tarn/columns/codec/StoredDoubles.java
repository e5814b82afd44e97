package tarn.columns.codec;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.compute.Decimals;

/** What {@link DoubleCodec} wrote, with its values still packed. */
final class StoredDoubles {
    private final int form;
    private final int scale;
    private final StoredIntegers numbers;

    /** The places and bits of the values that the scale does not give. */
    private final long[] misfitPlaces;

    private final long[] misfitBits;

    StoredDoubles(ByteReader in, int count) {
        form = in.readByte();
        scale = form == DoubleCodec.DECIMAL ? in.readByte() : Vector.Doubles.NO_SCALE;
        numbers = StoredIntegers.open(in, count);
        int misfits = form == DoubleCodec.DECIMAL ? in.readCount() : 0;
        misfitPlaces = StoredIntegers.read(in, misfits);
        misfitBits = StoredIntegers.read(in, misfits);
    }

    /** As {@link Vector.Doubles#scale()} promises. */
    int scale() {
        for (long bits : misfitBits) {
            if (Double.longBitsToDouble(bits) != 0) {
                return Vector.Doubles.NO_SCALE;
            }
        }
        return scale <= Decimals.MAX_SCALE ? scale : Vector.Doubles.NO_SCALE;
    }

    /** Every value's units at the {@link #scale()}; null if they are not all stored so. */
    @Nullable
    StoredIntegers units() {
        return misfitPlaces.length == 0 && scale() != Vector.Doubles.NO_SCALE ? numbers : null;
    }

    double[] all() {
        double[] values = values(numbers.all());
        for (int i = 0; i < misfitPlaces.length; i++) {
            values[(int) misfitPlaces[i]] = Double.longBitsToDouble(misfitBits[i]);
        }
        return values;
    }

    /** The values at the first {@code count} places, which ascend. */
    double[] take(int[] places, int count) {
        double[] values = values(numbers.take(places, count));
        for (int i = 0; i < count && misfitPlaces.length > 0; i++) {
            int misfit = Arrays.binarySearch(misfitPlaces, places[i]);
            if (misfit >= 0) {
                values[i] = Double.longBitsToDouble(misfitBits[misfit]);
            }
        }
        return values;
    }

    long bytes() {
        return numbers.bytes() + 16L * misfitPlaces.length;
    }

    private double[] values(long[] stored) {
        return form == DoubleCodec.DECIMAL
                ? fromUnits(stored, DoubleCodec.power(scale))
                : fromBits(stored, form == DoubleCodec.SIGN_LAST ? 1 : 0);
    }

    private static double[] fromUnits(long[] units, double power) {
        double[] values = new double[units.length];
        for (int i = 0; i < units.length; i++) {
            values[i] = units[i] / power;
        }
        return values;
    }

    private static double[] fromBits(long[] bits, int turn) {
        double[] values = new double[bits.length];
        for (int i = 0; i < bits.length; i++) {
            values[i] = Double.longBitsToDouble(Long.rotateRight(bits[i], turn));
        }
        return values;
    }
}
