package tarn.query.planner;

import java.util.Set;

/**
 * A piece of SQL text.
 *
 * @param text a word in lower case, a string or quoted name without its quotes, or a cast's name
 * @param source the piece as typed; for a cast, its argument
 * @param spaced whether white space came before it
 */
record Token(Kind kind, String text, String source, boolean spaced) {
    static final Token END = new Token(Kind.END, "", "", true);

    boolean is(String wordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(wordOrSymbol);
    }

    boolean isAny(Set<String> words) {
        return kind == Kind.WORD && words.contains(text);
    }

    boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        NUMBER,
        VARIABLE,
        SYMBOL,
        CAST,
        END
    }
}
