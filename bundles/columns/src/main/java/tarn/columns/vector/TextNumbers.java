package tarn.columns.vector;

import java.math.BigDecimal;
import java.util.Arrays;
import tarn.api.data.Vector;

/** Reads text vectors as numbers, and parses each entry of a dictionary once. Not thread-safe. */
public final class TextNumbers {
    /** A larger dictionary has few rows for each entry, so a cache would save little. */
    private static final int MAX_CACHED_ENTRIES = 8_192;

    /** No text spells this. */
    private static final double NOT_PARSED = Double.POSITIVE_INFINITY;

    private String[] dictionary = {};
    private double[] numbers = {};

    /** The double nearest to a row that is not null; NaN if it is a word. */
    @SuppressWarnings("ReferenceEquality") // Vectors that share a dictionary share the array.
    public double nearest(Vector.Texts texts, int row) {
        int code = texts.codes()[row];
        if (texts.dictionary() != dictionary) {
            if (texts.dictionary().length > MAX_CACHED_ENTRIES) {
                return ScalarValues.parseDouble(texts.dictionary()[code]);
            }
            dictionary = texts.dictionary();
            numbers = new double[dictionary.length];
            Arrays.fill(numbers, NOT_PARSED);
        }
        if (numbers[code] == NOT_PARSED) {
            numbers[code] = ScalarValues.parseDouble(dictionary[code]);
        }
        return numbers[code];
    }

    /** Whether a double is so large that an integer may have been rounded to make it. */
    public static boolean mayBeRounded(double nearest) {
        return Math.abs(nearest) >= 0x1p53;
    }

    /** The number in a row of any vector. Text counts with every digit if it spells an integer, and else as a float. */
    public static BigDecimal exactValue(Vector vector, int row) {
        if (vector instanceof Vector.Longs longs) {
            return BigDecimal.valueOf(longs.values()[row]);
        }
        if (vector instanceof Vector.Doubles doubles) {
            return new BigDecimal(doubles.values()[row]);
        }
        String text = VectorOps.text(vector, row);
        char[] number = NumberSpelling.withoutPadding(text).toCharArray();
        return NumberSpelling.classify(number, 0, number.length) == NumberSpelling.NumberForm.INTEGER
                ? TextOrder.toDecimal(text)
                : new BigDecimal(NumberSpelling.toDouble(number, 0, number.length));
    }
}
