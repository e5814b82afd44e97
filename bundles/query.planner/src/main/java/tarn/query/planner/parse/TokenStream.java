package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import tarn.api.error.TarnException;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.lex.SqlToken.TokenKind;
import tarn.query.planner.lex.SyntaxErrors;

/** A position in a statement's tokens. It looks ahead to tell keywords from columns of the same name. */
public final class TokenStream {
    /** The most operators in a row with no comma, AND or OR between them, and the most joins or set operations. */
    static final int MAX_CHAIN = 200;

    /** Keywords that make the operand before them part of a condition. */
    private static final Set<String> OPERATOR_WORDS =
            Set.of("and", "or", "in", "like", "ilike", "between", "is", "not", "as");

    /** Keywords that may follow an operand. Where an operand is expected, they are names. */
    private static final Set<String> AFTER_OPERAND =
            Set.of(("from where having limit offset and or in like ilike escape"
                            + " between as by when then else group order asc desc nulls is not end")
                    .split(" "));

    /** Of those, the ones that a signed number does not follow in practice. */
    private static final Set<String> BEFORE_NO_SIGN = Set.of("from", "limit", "offset", "group", "order", "end");

    private static final Set<String> NEGATABLE = Set.of("in", "like", "ilike", "between");
    private static final Set<String> DIRECTIONS = Set.of("asc", "desc");
    private static final Set<String> AFTER_DIRECTION = Set.of("limit", "offset", "nulls", ",", ")", ";");
    private static final Set<String> SIGNS = Set.of("+", "-");

    /** How many tokens after an alias an error is still blamed on it. */
    private static final int ALIAS_REACH = 3;

    private final String sql;
    private final SqlToken[] tokens;
    private final int nestingLimit;
    private int position;
    private int depth;
    private int lastBareAlias = -ALIAS_REACH - 1;

    TokenStream(String sql, List<SqlToken> tokens, int nestingLimit) {
        this.sql = sql;
        this.tokens = tokens.toArray(new SqlToken[0]);
        this.nestingLimit = nestingLimit;
    }

    public int position() {
        return position;
    }

    public List<SqlToken> between(int start, int end) {
        return Arrays.asList(tokens).subList(start, end);
    }

    /** The statement's text between two indexes of characters. */
    public String source(int start, int end) {
        return sql.substring(start, end);
    }

    /** Returns a token without consuming it. Distance 0 is the next token, and -1 the previous one. */
    public SqlToken peek(int distance) {
        int index = position + distance;
        return index >= 0 && index < tokens.length ? tokens[index] : SqlToken.END;
    }

    public SqlToken next() {
        SqlToken token = peek(0);
        position = Math.min(position + 1, tokens.length);
        return token;
    }

    public boolean isAtEnd() {
        return position == tokens.length;
    }

    public boolean isAt(String wordOrSymbol) {
        return peek(0).is(wordOrSymbol);
    }

    public boolean isAt(String... phrase) {
        return isAt(0, phrase);
    }

    public boolean isAt(int distance, String... phrase) {
        for (int i = 0; i < phrase.length; i++) {
            if (!peek(distance + i).is(phrase[i])) {
                return false;
            }
        }
        return true;
    }

    public boolean accept(String wordOrSymbol) {
        boolean found = isAt(wordOrSymbol);
        position += found ? 1 : 0;
        return found;
    }

    /** Consumes the words and symbols if all of them come next. */
    public boolean accept(String... phrase) {
        boolean found = isAt(phrase);
        position += found ? phrase.length : 0;
        return found;
    }

    public void expect(String wordOrSymbol) {
        if (!accept(wordOrSymbol)) {
            throw unexpected("It lacks "
                    + (Character.isLetter(wordOrSymbol.charAt(0))
                            ? wordOrSymbol.toUpperCase(Locale.ROOT)
                            : "'" + wordOrSymbol + "'")
                    + " here.");
        }
    }

    /** Consumes the name of a column or an alias. Such names are not case-sensitive, even in quotes. */
    public String nextName() {
        if (!peek(0).isName()) {
            throw unexpected("Write a name here.");
        }
        return next().text().toLowerCase(Locale.ROOT);
    }

    /** Consumes {@code AS name}, or else a name alone if one is allowed. */
    public Optional<String> nextAlias(boolean bareAllowed) {
        if (accept("as")) {
            return Optional.of(
                    peek(0).kind() == TokenKind.STRING ? next().text().toLowerCase(Locale.ROOT) : nextName());
        }
        if (!bareAllowed || !peek(0).isName() || peek(0).isAny(OPERATOR_WORDS) || isAt("by")) {
            return Optional.empty();
        }
        lastBareAlias = position;
        return Optional.of(nextName());
    }

    /** Consumes {@code (name, …)}, if it comes next. */
    public List<String> nextNameList() {
        List<String> names = new ArrayList<>();
        if (accept("(")) {
            do {
                names.add(nextName());
            } while (accept(","));
            expect(")");
        }
        return List.copyOf(names);
    }

    /** Counts a level of nesting, which bounds the recursion of everything that reads the statement. */
    void descend() {
        if (++depth > nestingLimit) {
            throw errorAt(peek(-1), "The SQL is nested more than " + nestingLimit + " levels deep. Simplify it.");
        }
    }

    void ascend() {
        depth--;
    }

    int depth() {
        return depth;
    }

    /** Whether a query begins here, just inside a parenthesis. */
    boolean isAtSubquery() {
        SqlToken following = peek(1);
        if (isAt("with")) {
            return following.isName()
                    && (peek(2).is("as") || peek(2).is("(") || following.is("recursive"))
                    && !following.isAny(OPERATOR_WORDS);
        }
        return isAt("values", "(")
                || isAtPrefixKeyword("select")
                || (isAt("select") && following.isName() && !following.isAny(OPERATOR_WORDS));
    }

    /** Whether the next word, where an operand is expected, is this keyword and not a column of that name. */
    boolean isAtPrefixKeyword(String keyword) {
        if (!isAt(keyword)) {
            return false;
        }
        SqlToken following = peek(1);
        SqlToken after = peek(2);
        if (following.is("*")) {
            return !keyword.equals("not") && (!startsOperand(after) || after.is("from"));
        }
        if (!following.isAny(AFTER_OPERAND)) {
            return startsOperand(following) && !(keyword.equals("all") && following.isAny(SIGNS));
        }
        // In "distinct order from t" the column is named order. In "distinct from t" it is named distinct.
        if (following.isAny(DIRECTIONS) && (after.isAny(AFTER_DIRECTION) || after.kind() == TokenKind.END)) {
            return keyword.equals("distinct");
        }
        if ((following.is("is") && after.is("not")) || (following.is("not") && after.isAny(NEGATABLE))) {
            return false;
        }
        return following.is("not")
                || !startsOperand(after)
                || (after.isAny(AFTER_OPERAND) && !after.is("by"))
                || (after.isAny(SIGNS) && following.isAny(BEFORE_NO_SIGN));
    }

    private static boolean startsOperand(SqlToken token) {
        return token.kind() == TokenKind.SYMBOL
                ? token.is("(") || token.isAny(SIGNS)
                : token.kind() != TokenKind.END && token.kind() != TokenKind.CAST;
    }

    public TarnException errorAt(SqlToken token, String problem) {
        return SyntaxErrors.at(sql, token, problem);
    }

    /** The error to throw when the next token does not fit. */
    public TarnException unexpected(String remedy) {
        SqlToken previous = position - lastBareAlias <= ALIAS_REACH ? tokens[lastBareAlias] : SqlToken.END;
        boolean afterKeyword = peek(-1).is("top") || peek(-1).is("symmetric");
        return SyntaxErrors.unexpected(sql, peek(0), afterKeyword ? peek(-1) : previous, remedy);
    }
}
