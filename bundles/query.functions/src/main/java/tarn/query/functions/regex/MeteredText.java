package tarn.query.functions.regex;

import tarn.query.functions.support.FunctionErrors;

/**
 * Text that fails once it has been read too often. One search takes linear time, but a search for every match may read
 * to the end of the text for each of them.
 */
final class MeteredText implements CharSequence {
    private static final int MAX_UNMETERED_LENGTH = 1_000;
    private static final int MAX_READS_PER_CHARACTER = 100;
    private static final int FREE_READS = 2_000_000;

    private final String text;
    private long readsLeft;

    private MeteredText(String text) {
        this.text = text;
        readsLeft = FREE_READS + (long) MAX_READS_PER_CHARACTER * text.length();
    }

    static CharSequence of(String text) {
        return text.length() <= MAX_UNMETERED_LENGTH ? text : new MeteredText(text);
    }

    @Override
    public char charAt(int index) {
        if (--readsLeft < 0) {
            throw FunctionErrors.invalid(
                    "The regular expression reads a long text again for each match. Make it stop sooner, as with [^,]* in place of .*");
        }
        return text.charAt(index);
    }

    @Override
    public int length() {
        return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
        return text.substring(start, end);
    }

    @Override
    public String toString() {
        return text;
    }
}
