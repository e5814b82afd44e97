package tarn.query.planner;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import tarn.api.error.TarnException;
import tarn.query.planner.Token.Kind;

/** A position in a statement's tokens, and what the words around it must be. */
final class Tokens {
    /** Keywords that follow an operand and are followed by one. Anywhere else they are names. */
    static final Set<String> INFIX = Set.of(
            "from", "where", "having", "limit", "offset", "and", "or", "in", "like", "escape", "between", "as", "by",
            "when", "then", "else");

    /** Keywords that follow an operand and are not followed by one. */
    static final Set<String> POSTFIX = Set.of("group", "order", "asc", "desc", "nulls", "is", "not", "end");

    private static final Set<String> NEGATED = Set.of("in", "like", "between");

    /** Keywords of SQL that Tarn does not have, which are refused by name. */
    static final Set<String> UNSUPPORTED = Set.of(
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

    private final List<Token> tokens;
    private int at;

    Tokens(List<Token> tokens) {
        this.tokens = tokens;
    }

    int position() {
        return at;
    }

    List<Token> since(int position) {
        return tokens.subList(position, at);
    }

    /** The token at a distance from the next one, which is at 0. */
    Token peek(int distance) {
        int index = at + distance;
        return index >= 0 && index < tokens.size() ? tokens.get(index) : Token.END;
    }

    Token next() {
        Token token = peek(0);
        at = Math.min(at + 1, tokens.size());
        return token;
    }

    boolean take(String wordOrSymbol) {
        boolean found = peek(0).is(wordOrSymbol);
        at += found ? 1 : 0;
        return found;
    }

    /** Moves the next token, a keyword or an operator, to a skeleton. */
    Token copy(Skeleton skeleton) {
        Token token = next();
        skeleton.addKeyword(token.text(), token);
        return token;
    }

    boolean copyIf(Skeleton skeleton, String keyword) {
        boolean found = peek(0).is(keyword);
        if (found) {
            copy(skeleton);
        }
        return found;
    }

    /** The refusal of the next token. */
    TarnException unexpected() {
        Token token = peek(0);
        if (token.kind() == Kind.CAST) {
            return Refusals.misplacedCast();
        }
        return token.isAny(UNSUPPORTED)
                ? Refusals.unsupported(token.text().toUpperCase(Locale.ROOT))
                : Refusals.unexpected(token.source());
    }

    void expect(String wordOrSymbol) {
        if (!take(wordOrSymbol)) {
            String place = peek(0).kind() == Kind.END ? "at its end" : "before " + Refusals.quote(peek(0).source());
            throw Refusals.unparsed("The SQL lacks " + wordOrSymbol.toUpperCase(Locale.ROOT) + " " + place + ".");
        }
    }

    /** Whether the next word, where an operand is due, is this keyword rather than a column of that name. */
    boolean atPrefix(String keyword) {
        if (!peek(0).is(keyword)) {
            return false;
        }
        Token following = peek(1);
        if (isKeyword(following)) {
            // In "distinct order from t" the column is order; in "distinct from t" it is distinct.
            Token after = peek(2);
            if (following.isAny(DIRECTIONS)
                    && (after.isAny(AFTER_DIRECTION) || after.kind() == Kind.END || after.is(","))) {
                return keyword.equals("distinct");
            }
            if ((following.is("is") && after.is("not")) || (following.is("not") && after.isAny(NEGATED))) {
                return false;
            }
            return following.is("not") || !startsOperand(after) || (isKeyword(after) && !after.is("by"));
        }
        return startsOperand(following) || (following.is("*") && !keyword.equals("not"));
    }

    private static boolean isKeyword(Token token) {
        return token.isAny(INFIX) || token.isAny(POSTFIX);
    }

    private static boolean startsOperand(Token token) {
        return token.kind() == Kind.SYMBOL
                ? token.is("(") || token.is("-") || token.is("+")
                : token.kind() != Kind.END && token.kind() != Kind.CAST;
    }
}
