package tarn.query.engine.print;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.stream.LongStream;
import tarn.columns.compute.Values;

/**
 * Prints a float as {@link Values#text(double)} does. Readings of everyday size skip its objects and general algorithm,
 * which would take half of the time of a large result.
 */
final class FloatDigits {
    private static final int MILLION = 1_000_000;
    private static final int FRACTION_BITS = 52;
    private static final double LOG10_OF_2 = Math.log10(2);
    private static final long[] POWERS_OF_FIVE =
            LongStream.iterate(1, power -> power * 5).limit(19).toArray();

    private FloatDigits() {}

    /** Returns the position after the digits. */
    static int print(double value, byte[] out, int start) {
        double size = Math.abs(value);
        int at = start;
        if (size < 0.01 || size >= 1e9) {
            String text = Values.text(value);
            for (int i = 0; i < text.length(); i++) {
                out[at++] = (byte) text.charAt(i);
            }
            return at;
        }
        if (value < 0) {
            out[at++] = '-';
        }
        int whole = (int) size;
        int point = NumberOutput.outputInt(whole, out, at);
        // A leading 1 keeps the fraction's zeros, and then gives its place to the point.
        long millionths = (long) (size * MILLION + 0.5);
        int end = (double) millionths / MILLION == size
                ? NumberOutput.outputInt((int) (millionths - (whole - 1L) * MILLION), out, point)
                : NumberOutput.outputLong(onePointFraction(size, whole), out, point);
        out[point] = '.';
        while (end > point + 2 && out[end - 1] == '0') {
            end--;
        }
        return end;
    }

    /**
     * A 1 and then the fewest decimals that read back as the float. It is scaled, exactly, by the power of ten that makes
     * the gap to its neighbours 1 to 10 wide. A multiple of 10 within half of that gap is the shortest form, and if
     * there is none the nearest integer is.
     */
    private static long onePointFraction(double size, int whole) {
        long mantissa = (Double.doubleToRawLongBits(size) & ((1L << FRACTION_BITS) - 1)) | (1L << FRACTION_BITS);
        int binaryPlaces = FRACTION_BITS - Math.getExponent(size);
        int places = (int) (binaryPlaces * LOG10_OF_2) + 1;
        int shift = binaryPlaces - places;
        long gap = POWERS_OF_FIVE[places];
        long one = 1L << shift;
        long low = mantissa * gap;
        long digits = (Math.multiplyHigh(mantissa, gap) << (Long.SIZE - shift)) | (low >>> shift);
        long rest = low & (one - 1);
        long lastDigit = digits % 10;
        long aboveTen = lastDigit * one + rest;
        if (2 * aboveTen < gap) {
            digits -= lastDigit;
        } else if (2 * (10 * one - aboveTen) < gap) {
            digits += 10 - lastDigit;
        } else if (2 * rest + (digits & 1) > one) {
            digits++;
        }
        return digits - (whole - 1L) * (gap << places);
    }
}
