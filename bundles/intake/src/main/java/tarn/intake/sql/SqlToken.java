package tarn.intake.sql;

import java.util.Locale;

/** A word, a name, a literal or a symbol. The text of a quoted one is without its quotes and escapes. */
record SqlToken(Kind kind, String text) {
    static final SqlToken END = new SqlToken(Kind.END, "");

    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        SYMBOL,
        END
    }

    /** Whether this is a keyword or a symbol. */
    boolean is(String expected) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(expected);
    }

    /** SQLite also quotes names as strings. */
    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME || kind == Kind.STRING;
    }

    /** In lower case; empty for anything but a word. */
    String keyword() {
        return kind == Kind.WORD ? text.toLowerCase(Locale.ROOT) : "";
    }
}
