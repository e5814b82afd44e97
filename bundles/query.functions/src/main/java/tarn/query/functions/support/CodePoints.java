package tarn.query.functions.support;

/** Positions in text, counted in code points. */
public final class CodePoints {
    private CodePoints() {}

    public static int count(String text) {
        return text.codePointCount(0, text.length());
    }

    /** The code points from one index up to another, counted from 0. Both are moved into the text. */
    public static String slice(String text, long from, long to) {
        int start = offset(text, from);
        return text.substring(start, Math.max(start, offset(text, to)));
    }

    /** The index of the char at which a code point starts; the nearer end if there is no such code point. */
    public static int offset(String text, long codePoint) {
        return text.offsetByCodePoints(0, (int) Math.max(0, Math.min(codePoint, count(text))));
    }
}
