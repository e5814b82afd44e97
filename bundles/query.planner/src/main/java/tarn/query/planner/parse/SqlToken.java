package tarn.query.planner.parse;

import java.util.Set;

/**
 * A token of a SQL statement.
 *
 * @param text a word in lower case, a string or quoted name without its quotes, or a cast's name
 * @param source the token as typed; for a cast, its argument
 * @param afterSpace whether white space came before it
 * @param start the index of its first character in the statement
 * @param end the index after its last character
 */
record SqlToken(TokenKind kind, String text, String source, boolean afterSpace, int start, int end) {
    static final SqlToken END = new SqlToken(TokenKind.END, "", "", true, Integer.MAX_VALUE, Integer.MAX_VALUE);

    boolean is(String wordOrSymbol) {
        return (kind == TokenKind.WORD || kind == TokenKind.SYMBOL) && text.equals(wordOrSymbol);
    }

    boolean isAny(Set<String> wordsOrSymbols) {
        return (kind == TokenKind.WORD || kind == TokenKind.SYMBOL) && wordsOrSymbols.contains(text);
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
