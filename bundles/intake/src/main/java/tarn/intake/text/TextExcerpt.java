package tarn.intake.text;

/** Shortens a sender's text to one printable line, for quoting in an error message. */
public final class TextExcerpt {
    public static final int MAX_LENGTH = 80;

    private TextExcerpt() {}

    public static String of(String text) {
        StringBuilder excerpt = new StringBuilder();
        text.codePoints().limit(MAX_LENGTH).forEach(codePoint -> {
            boolean unprintable =
                    Character.isISOControl(codePoint) || Character.getType(codePoint) == Character.SURROGATE;
            excerpt.appendCodePoint(unprintable ? ' ' : codePoint);
        });
        return excerpt.length() < text.length() ? excerpt + "…" : excerpt.toString();
    }
}
