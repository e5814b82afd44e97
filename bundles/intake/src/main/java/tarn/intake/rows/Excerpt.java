package tarn.intake.rows;

/** A sender's text as a reason may quote it: short, and on one line. */
public final class Excerpt {
    static final int LONGEST = 80;

    private Excerpt() {}

    /** Whether text holds half of a surrogate pair, which JSON can spell and UTF-8 cannot. */
    static boolean broken(String text) {
        for (int at = 0; at < text.length(); at++) {
            if (Character.isSurrogate(text.charAt(at))) {
                if (Character.isBmpCodePoint(text.codePointAt(at))) {
                    return true;
                }
                at++;
            }
        }
        return false;
    }

    public static String of(String text) {
        StringBuilder excerpt = new StringBuilder();
        text.codePoints().limit(LONGEST).forEach(point -> {
            boolean unprintable = Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE;
            excerpt.appendCodePoint(unprintable ? ' ' : point);
        });
        return excerpt.length() < text.length() ? excerpt + "…" : excerpt.toString();
    }
}
