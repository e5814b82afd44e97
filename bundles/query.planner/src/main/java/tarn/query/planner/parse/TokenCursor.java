package tarn.query.planner.parse;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import tarn.api.error.TarnException;
import tarn.query.planner.parse.SqlToken.TokenKind;
import tarn.query.planner.syntax.SqlErrors;

/** A position in a statement's tokens. It looks ahead to tell keywords from columns of the same name. */
final class TokenCursor {
    /** Keywords that come between two operands. Anywhere else they are names. */
    static final Set<String> INFIX_KEYWORDS = Set.of(
            "from", "where", "having", "limit", "offset", "and", "or", "in", "like", "escape", "between", "as", "by",
            "when", "then", "else");

    /** Keywords that follow an operand and are not followed by one. */
    static final Set<String> POSTFIX_KEYWORDS = Set.of("group", "order", "asc", "desc", "nulls", "is", "not", "end");

    private static final Set<String> NEGATABLE_KEYWORDS = Set.of("in", "like", "between");

    /** SQL keywords that Tarn does not support. The error message names them. */
    static final Set<String> UNSUPPORTED_KEYWORDS = Set.of(
            "join",
            "inner",
            "left",
            "right",
            "full",
            "cross",
            "natural",
            "union",
            "intersect",
            "except",
            "over",
            "filter",
            "window",
            "collate",
            "glob",
            "regexp",
            "ilike",
            "similar",
            "fetch",
            "for",
            "into",
            "with");

    private static final Set<String> DIRECTIONS = Set.of("asc", "desc");
    private static final Set<String> AFTER_DIRECTION = Set.of("limit", "offset", "nulls");

    private final List<SqlToken> tokens;
    private int position;

    TokenCursor(List<SqlToken> tokens) {
        this.tokens = tokens;
    }

    int position() {
        return position;
    }

    List<SqlToken> since(int start) {
        return tokens.subList(start, position);
    }

    /** Returns a token without consuming it. Distance 0 is the next token, and -1 the previous one. */
    SqlToken peek(int distance) {
        int index = position + distance;
        return index >= 0 && index < tokens.size() ? tokens.get(index) : SqlToken.END;
    }

    SqlToken next() {
        SqlToken token = peek(0);
        position = Math.min(position + 1, tokens.size());
        return token;
    }

    boolean consumeIf(String wordOrSymbol) {
        boolean found = peek(0).is(wordOrSymbol);
        position += found ? 1 : 0;
        return found;
    }

    /** Consumes the next token, a keyword or an operator, and adds it to a skeleton. */
    SqlToken copy(SqlSkeleton skeleton) {
        SqlToken token = next();
        skeleton.addKeyword(token.text(), token);
        return token;
    }

    boolean copyIf(SqlSkeleton skeleton, String keyword) {
        boolean found = peek(0).is(keyword);
        if (found) {
            copy(skeleton);
        }
        return found;
    }

    /** The error to throw when the next token does not fit. */
    TarnException unexpectedToken() {
        SqlToken token = peek(0);
        if (token.kind() == TokenKind.CAST) {
            return SqlErrors.misplacedCast();
        }
        return token.isAny(UNSUPPORTED_KEYWORDS)
                ? SqlErrors.unsupported(token.text().toUpperCase(Locale.ROOT))
                : SqlErrors.unexpectedToken(token.source());
    }

    void expect(String wordOrSymbol) {
        if (!consumeIf(wordOrSymbol)) {
            String place =
                    peek(0).kind() == TokenKind.END ? "at its end" : "before " + SqlErrors.quote(peek(0).source());
            throw SqlErrors.syntaxError("The SQL lacks " + wordOrSymbol.toUpperCase(Locale.ROOT) + " " + place + ".");
        }
    }

    /** Whether the next word, where an operand is expected, is this keyword and not a column of that name. */
    boolean isAtPrefixKeyword(String keyword) {
        if (!peek(0).is(keyword)) {
            return false;
        }
        SqlToken following = peek(1);
        if (isKeyword(following)) {
            // In "distinct order from t" the column is named order. In "distinct from t" it is named distinct.
            SqlToken after = peek(2);
            if (following.isAny(DIRECTIONS)
                    && (after.isAny(AFTER_DIRECTION) || after.kind() == TokenKind.END || after.is(","))) {
                return keyword.equals("distinct");
            }
            if ((following.is("is") && after.is("not")) || (following.is("not") && after.isAny(NEGATABLE_KEYWORDS))) {
                return false;
            }
            return following.is("not") || !startsOperand(after) || (isKeyword(after) && !after.is("by"));
        }
        return startsOperand(following) || (following.is("*") && !keyword.equals("not"));
    }

    private static boolean isKeyword(SqlToken token) {
        return token.isAny(INFIX_KEYWORDS) || token.isAny(POSTFIX_KEYWORDS);
    }

    private static boolean startsOperand(SqlToken token) {
        return token.kind() == TokenKind.SYMBOL
                ? token.is("(") || token.is("-") || token.is("+")
                : token.kind() != TokenKind.END && token.kind() != TokenKind.CAST;
    }
}
