package tarn.query.planner.parse;

import java.util.Set;

/**
 * A token of a SQL statement.
 *
 * @param text a word in lower case, a string or quoted name without its quotes, or a cast's name
 * @param source the token as typed; for a cast, its argument
 * @param afterSpace whether white space came before it
 */
record SqlToken(TokenKind kind, String text, String source, boolean afterSpace) {
    static final SqlToken END = new SqlToken(TokenKind.END, "", "", true);

    boolean is(String wordOrSymbol) {
        return (kind == TokenKind.WORD || kind == TokenKind.SYMBOL) && text.equals(wordOrSymbol);
    }

    boolean isAny(Set<String> words) {
        return kind == TokenKind.WORD && words.contains(text);
    }

    boolean isName() {
        return kind == TokenKind.WORD || kind == TokenKind.QUOTED_NAME;
    }

    enum TokenKind {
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
