package tarn.query.planner.formula;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tarn.api.error.TarnException;
import tarn.kit.command.CastArguments;
import tarn.query.planner.lex.SqlLexer;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.lex.SqlToken.TokenKind;
import tarn.query.planner.lex.SyntaxErrors;
import tarn.query.planner.parse.SqlParser;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * Rewrites the tokens of a formula as those of a SQL expression. {@code [name]} becomes a quoted name, {@code a ** b}
 * becomes {@code pow(a, b)}, {@code a // b} becomes {@code a / floored divisor(b)}, {@code a < b < c} becomes two tests and
 * {@code a if c else b} a CASE. Each token keeps its place, so that errors point into the formula.
 */
final class FormulaRewriter {
    /** Marks the divisor of {@code //}. No formula can spell it. */
    static final String FLOORED = "floored divisor";

    /** Begins the name of each call, so that none is taken for one of SQL's special forms. */
    static final String CALL = "python ";

    private static final int MAX_TOKENS = 400;
    private static final int MAX_REWRITTEN_TOKENS = 10 * MAX_TOKENS;
    private static final int MAX_NESTING = 64;
    private static final Set<String> COMPARISONS = Set.of("<", "<=", ">", ">=", "==", "=", "!=", "<>");
    private static final Set<String> LOGIC = Set.of("and", "or", "not");
    private static final Set<String> SIGNS = Set.of("+", "-");
    private static final Set<String> CONSTANTS = Set.of("true", "false", "none", "null");
    private static final Set<String> OTHER_OPERATORS = Set.of("*", "/", "//", "%", "**", "if", "else", "(", ")", ",");

    private final String text;
    private final Deque<SqlToken> tokens = new ArrayDeque<>();

    /** An operator, or all the tokens of an operand. */
    private record Term(List<SqlToken> tokens) {
        SqlToken first() {
            return tokens.get(0);
        }

        boolean is(String operator) {
            return isAny(Set.of(operator));
        }

        boolean isAny(Set<String> operators) {
            return tokens.size() == 1 && first().isAny(operators);
        }

        boolean isOperand() {
            return tokens.size() > 1 || !isOperator(first());
        }
    }

    private FormulaRewriter(String text) {
        this.text = text;
    }

    /** A formula that names a column may be enclosed in quotes. */
    static SyntaxNode parse(String written) {
        FormulaRewriter rewriter =
                new FormulaRewriter(written.contains("[") ? CastArguments.unquote(written) : written);
        rewriter.tokenize();
        List<SqlToken> sql = rewriter.rewriteExpression();
        if (!rewriter.tokens.isEmpty()) {
            throw rewriter.unreadable(rewriter.next());
        }
        return new SqlParser(UnaryOperator.identity(), MAX_NESTING).parseExpression(rewriter.text, sql);
    }

    private void tokenize() {
        SqlLexer lexer = new SqlLexer(text, false);
        for (int at = 0; at < text.length(); ) {
            if (Character.isWhitespace(text.charAt(at))) {
                at++;
                continue;
            }
            tokens.add(readToken(lexer, at));
            at = tokens.getLast().end();
            if (tokens.size() > MAX_TOKENS) {
                throw SqlErrors.semanticError(
                        "The expression of ::function has more than " + MAX_TOKENS + " parts. Shorten it.");
            }
        }
    }

    private SqlToken readToken(SqlLexer lexer, int at) {
        int bracket = text.charAt(at) == '[' ? text.indexOf(']', at) : -1;
        if (bracket > 0) {
            String name = text.substring(at + 1, bracket);
            return new SqlToken(TokenKind.QUOTED_NAME, name, name, true, at, bracket + 1);
        }
        // The lexer would split these, or take them for the start of a comment.
        for (String symbol : List.of("**", "//", "/", "-")) {
            if (text.startsWith(symbol, at)) {
                return new SqlToken(TokenKind.SYMBOL, symbol, symbol, true, at, at + symbol.length());
            }
        }
        lexer.moveTo(at);
        SqlToken token = lexer.next(SqlToken.END);
        if (token.kind() == TokenKind.END) {
            throw unreadable(token);
        }
        return token.kind() == TokenKind.QUOTED_NAME ? replaced(token, TokenKind.STRING, token.text()) : token;
    }

    private static boolean isOperator(SqlToken token) {
        return Stream.of(COMPARISONS, LOGIC, SIGNS, OTHER_OPERATORS).anyMatch(token::isAny);
    }

    /** Rewrites up to a comma or a closing parenthesis. */
    private List<SqlToken> rewriteExpression() {
        List<Term> terms = new ArrayList<>();
        while (!tokens.isEmpty() && !peek().is(",") && !peek().is(")")) {
            Term term = readTerm();
            boolean afterOperand =
                    !terms.isEmpty() && terms.get(terms.size() - 1).isOperand();
            boolean begins = term.isOperand() || term.is("not");
            if (begins == afterOperand && !term.isAny(SIGNS)) {
                throw unreadable(term.first());
            }
            terms.add(term);
        }
        if (terms.isEmpty() || !terms.get(terms.size() - 1).isOperand()) {
            throw unreadable(peek());
        }
        encloseRightSides(terms, "**");
        encloseRightSides(terms, "//");
        List<SqlToken> sql = rewriteConditional(terms);
        if (sql.size() > MAX_REWRITTEN_TOKENS) {
            throw SqlErrors.semanticError(
                    "The expression of ::function chains too many comparisons. Join them with and.");
        }
        return sql;
    }

    private Term readTerm() {
        SqlToken token = next();
        boolean call = token.kind() == TokenKind.WORD && !isOperator(token) && peek().is("(");
        if (call || token.is("(")) {
            List<SqlToken> sql =
                    new ArrayList<>(call ? List.of(word(token, CALL + token.text()), next()) : List.of(token));
            sql.addAll(rewriteExpression());
            while (call && peek().is(",")) {
                sql.add(next());
                sql.addAll(rewriteExpression());
            }
            if (!peek().is(")")) {
                throw unreadable(peek());
            }
            sql.add(next());
            return new Term(sql);
        }
        boolean value = Set.of(TokenKind.NUMBER, TokenKind.STRING, TokenKind.QUOTED_NAME)
                .contains(token.kind());
        if (!value && !token.isAny(CONSTANTS) && !isOperator(token)) {
            throw unreadable(token);
        }
        return new Term(List.of(token.is("none") ? word(token, "null") : token));
    }

    /** Goes from the right, since {@code **} groups that way. A right side is an operand with any signs before it. */
    private static void encloseRightSides(List<Term> terms, String operator) {
        for (int at = terms.size() - 2; at > 0; at--) {
            if (!terms.get(at).is(operator)) {
                continue;
            }
            SqlToken token = terms.get(at).first();
            int last = at + 1;
            while (!terms.get(last).isOperand()) {
                last++;
            }
            boolean power = operator.equals("**");
            terms.set(at, new Term(List.of(word(token, power ? "," : "/"))));
            List<Term> inside = terms.subList(power ? at - 1 : at + 1, last + 1);
            List<SqlToken> call =
                    new ArrayList<>(List.of(word(token, power ? CALL + "pow" : FLOORED), word(token, "(")));
            inside.forEach(term -> call.addAll(term.tokens()));
            call.add(word(token, ")"));
            inside.clear();
            inside.add(new Term(call));
        }
    }

    private List<SqlToken> rewriteConditional(List<Term> terms) {
        List<SqlToken> sql = new ArrayList<>();
        List<SqlToken> chosen = null;
        int start = 0;
        for (int at = 0; at < terms.size(); at++) {
            Term term = terms.get(at);
            if (!term.is("if") && !term.is("else")) {
                continue;
            }
            if (term.is("if") != (chosen == null)) {
                throw unreadable(term.first());
            }
            List<SqlToken> part = rewriteComparisons(terms.subList(start, at));
            start = at + 1;
            if (chosen == null) {
                chosen = part;
            } else {
                sql.add(word(term.first(), "when"));
                sql.addAll(part);
                sql.add(word(term.first(), "then"));
                sql.addAll(chosen);
                chosen = null;
            }
        }
        if (chosen != null) {
            throw unreadable(peek());
        }
        List<SqlToken> otherwise = rewriteComparisons(terms.subList(start, terms.size()));
        if (sql.isEmpty()) {
            return otherwise;
        }
        SqlToken last = terms.get(start - 1).first();
        sql.add(0, word(last, "case"));
        sql.add(last);
        sql.addAll(otherwise);
        sql.add(word(last, "end"));
        return sql;
    }

    /** Repeats the middle of {@code a < b < c}. The parentheses keep both tests under a NOT. */
    private static List<SqlToken> rewriteComparisons(List<Term> terms) {
        List<SqlToken> sql = new ArrayList<>();
        int testStart = 0;
        int middle = -1;
        boolean chained = false;
        for (Term term : terms) {
            SqlToken token = term.first();
            if (term.isAny(COMPARISONS) && middle >= 0) {
                List<SqlToken> repeated = List.copyOf(sql.subList(middle, sql.size()));
                if (!chained) {
                    sql.add(testStart, word(token, "("));
                }
                sql.add(word(token, "and"));
                sql.addAll(repeated);
                chained = true;
            } else if (term.isAny(LOGIC) && chained) {
                sql.add(word(token, ")"));
                chained = false;
            }
            sql.addAll(term.tokens());
            middle = term.isAny(COMPARISONS) ? sql.size() : term.isAny(LOGIC) ? -1 : middle;
            testStart = term.isAny(LOGIC) ? sql.size() : testStart;
        }
        if (chained) {
            sql.add(word(sql.get(sql.size() - 1), ")"));
        }
        return sql;
    }

    /** A word or a symbol, in the place of another token. */
    private static SqlToken word(SqlToken place, String spelling) {
        return replaced(place, Character.isLetter(spelling.charAt(0)) ? TokenKind.WORD : TokenKind.SYMBOL, spelling);
    }

    private static SqlToken replaced(SqlToken place, TokenKind kind, String spelling) {
        return new SqlToken(kind, spelling, place.source(), true, place.start(), place.end());
    }

    private SqlToken peek() {
        return Objects.requireNonNullElse(tokens.peek(), SqlToken.END);
    }

    private SqlToken next() {
        return Objects.requireNonNullElse(tokens.poll(), SqlToken.END);
    }

    private TarnException unreadable(SqlToken token) {
        return SyntaxErrors.at(
                text,
                token,
                "The expression of ::function cannot be read here."
                        + " Write columns in brackets and text in quotes, as in function([value] * 2).");
    }
}
