package tarn.query.functions.text;

import java.util.stream.IntStream;

/** Finds one text in another in linear time, by the method of Knuth, Morris and Pratt where that is needed. */
final class TextSearch {
    /** Up to this length {@link String#indexOf} is faster, even at its worst. */
    private static final int MAX_SHORT_LENGTH = 64;

    private final String wanted;

    /** For each prefix, the length of the longest shorter prefix that it ends with. */
    private final int[] fallbacks;

    TextSearch(String wanted) {
        this.wanted = wanted;
        fallbacks = new int[wanted.length() > MAX_SHORT_LENGTH ? wanted.length() : 0];
        for (int i = 1; i < fallbacks.length; i++) {
            fallbacks[i] = advance(fallbacks[i - 1], wanted.charAt(i));
        }
    }

    /** As {@link String#indexOf(String, int)}. */
    int indexIn(String text, int from) {
        if (fallbacks.length == 0) {
            return text.indexOf(wanted, from);
        }
        int matched = 0;
        for (int at = from; at < text.length(); at++) {
            matched = advance(matched, text.charAt(at));
            if (matched == wanted.length()) {
                return at + 1 - matched;
            }
        }
        return -1;
    }

    /** Where each occurrence starts. They do not overlap, and an empty text has none. */
    int[] occurrencesIn(String text) {
        return IntStream.iterate(
                        wanted.isEmpty() ? -1 : indexIn(text, 0),
                        at -> at >= 0,
                        at -> indexIn(text, at + wanted.length()))
                .toArray();
    }

    private int advance(int matched, char next) {
        int length = matched;
        while (length > 0 && wanted.charAt(length) != next) {
            length = fallbacks[length - 1];
        }
        return wanted.charAt(length) == next ? length + 1 : 0;
    }
}
