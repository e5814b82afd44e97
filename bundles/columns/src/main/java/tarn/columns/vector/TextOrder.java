package tarn.columns.vector;

import java.math.BigDecimal;
import java.util.stream.Stream;

/** SQL's order of text: what {@linkplain NumberSpelling spells a number} by value, and then the words by code point. */
public final class TextOrder {
    /** Too short for its digits alone to overflow a double. */
    private static final int MAX_PREFIX_LENGTH = 64;

    private TextOrder() {}

    /** The order of sorting, in which two spellings of one number go by code point. */
    public static int compare(String left, String right) {
        return left.equals(right)
                ? 0
                : compare(left, ScalarValues.parseDouble(left), right, ScalarValues.parseDouble(right));
    }

    /** As {@link #compare(String, String)}, given what {@link ScalarValues#parseDouble} makes of each text. */
    public static int compare(String left, double leftNumber, String right, double rightNumber) {
        int order = compareValues(left, leftNumber, right, rightNumber);
        return order != 0 ? order : compareCodePoints(left, right);
    }

    /** The order of {@code <} and {@code >}, in which 007 is neither less nor greater than 7. */
    public static int compareValues(String left, double leftNumber, String right, double rightNumber) {
        if (leftNumber == rightNumber) {
            // Long numbers that differ can round to one double.
            return left.equals(right) ? 0 : toDecimal(left).compareTo(toDecimal(right));
        }
        return Double.isNaN(leftNumber) && Double.isNaN(rightNumber)
                ? compareCodePoints(left, right)
                : Double.compare(leftNumber, rightNumber);
    }

    /** Orders text as its UTF-8 bytes would be. */
    public static int compareCodePoints(String left, String right) {
        if (left.equals(right)) {
            return 0;
        }
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            char a = left.charAt(i);
            char b = right.charAt(i);
            if (a != b) {
                boolean aIsSurrogate = Character.isSurrogate(a);
                return aIsSurrogate == Character.isSurrogate(b) ? a - b : aIsSurrogate ? 1 : -1;
            }
        }
        return left.length() - right.length();
    }

    /**
     * Whether a text comes after every number by code point too, as one that begins with a letter does. Code points
     * alone then compare it correctly with any other text.
     */
    public static boolean followsAllNumbers(String text) {
        return !text.isEmpty() && text.charAt(0) > '9';
    }

    /** Whether no number lies between two texts by code point, inclusive. It may be false although none does. */
    public static boolean hasOnlyWordsBetween(String low, String high) {
        if (followsAllNumbers(low)) {
            return true;
        }
        int shared = 0;
        int limit = Math.min(MAX_PREFIX_LENGTH, Math.min(low.length(), high.length()));
        while (shared < limit && low.charAt(shared) == high.charAt(shared)) {
            shared++;
        }
        // Whatever can begin a number becomes one with one of these endings. A date such as 2026-03 does not.
        String prefix = low.substring(0, shared);
        return Stream.of("", "0", "+0").allMatch(ending -> Double.isNaN(ScalarValues.parseDouble(prefix + ending)));
    }

    static BigDecimal toDecimal(String number) {
        return new BigDecimal(NumberSpelling.withoutPadding(number));
    }
}
