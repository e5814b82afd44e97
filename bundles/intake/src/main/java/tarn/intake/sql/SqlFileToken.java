package tarn.intake.sql;

import java.util.Locale;

/** A word, a name, a literal or a symbol. The text of a quoted one is without its quotes and escapes. */
record SqlFileToken(SqlFileTokenKind kind, String text) {
    static final SqlFileToken END = new SqlFileToken(SqlFileTokenKind.END, "");

    enum SqlFileTokenKind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    /** Whether this is a keyword or a symbol. */
    boolean is(String expected) {
        return (kind == SqlFileTokenKind.WORD || kind == SqlFileTokenKind.SYMBOL) && text.equalsIgnoreCase(expected);
    }

    /** SQLite also quotes names as strings. */
    boolean isName() {
        return kind == SqlFileTokenKind.WORD || kind == SqlFileTokenKind.QUOTED_NAME || kind == SqlFileTokenKind.STRING;
    }

    /** In lower case; empty for anything but a word. */
    String keyword() {
        return kind == SqlFileTokenKind.WORD ? text.toLowerCase(Locale.ROOT) : "";
    }
}
