package tarn.store.rows.sql;

/**
 * Escapes U+0000 and U+0001 as two characters each, in a way that preserves sort order. PostgreSQL's text cannot hold
 * NUL, and SQLite's functions stop at it.
 */
public final class NulEscaping {
    static final String ESCAPE = "\1";

    private static final String ESCAPED_ZERO = "\1\2";
    private static final String ESCAPED_ONE = "\1\3";

    private NulEscaping() {}

    public static String encode(String text) {
        return text.replace(ESCAPE, ESCAPED_ONE).replace("\0", ESCAPED_ZERO);
    }

    public static String decode(String stored) {
        return stored.indexOf('\1') < 0
                ? stored
                : stored.replace(ESCAPED_ZERO, "\0").replace(ESCAPED_ONE, ESCAPE);
    }
}
