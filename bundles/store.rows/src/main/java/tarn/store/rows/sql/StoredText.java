package tarn.store.rows.sql;

/**
 * PostgreSQL's text cannot hold NUL, and SQLite's functions stop at it. So U+0000 and U+0001 are each stored as two
 * characters, which keeps text in the same order.
 */
public final class StoredText {
    static final String MARK = "\1";

    private static final String ZERO = "\1\2";
    private static final String ONE = "\1\3";

    private StoredText() {}

    public static String encode(String text) {
        return text.replace(MARK, ONE).replace("\0", ZERO);
    }

    public static String decode(String stored) {
        return stored.indexOf('\1') < 0 ? stored : stored.replace(ZERO, "\0").replace(ONE, MARK);
    }
}
