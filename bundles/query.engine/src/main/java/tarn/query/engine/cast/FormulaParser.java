package tarn.query.engine.cast;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.columns.vector.NumberSpelling;
import tarn.kit.command.CastArguments;

/** Compiles the expressions of {@code ::function}: Python's operators and conditionals over columns in brackets. */
final class FormulaParser {
    /** Bounds the recursion here and in evaluation. */
    private static final int MAX_TOKENS = 400;

    private static final Pattern TOKEN = Pattern.compile(
            "\\[[^\\]]*+]|(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?+|\\w++|\\*\\*|//|[<>=!]=|<>|\\S");
    private static final Set<String> COMPARISONS = Set.of("<", "<=", ">", ">=", "==", "=", "!=", "<>");

    private final Deque<String> tokens = new ArrayDeque<>();
    private final ToIntFunction<String> positions;

    private FormulaParser(String text, ToIntFunction<String> positions) {
        this.positions = positions;
        Matcher token = TOKEN.matcher(text);
        for (int position = 0; token.find(position); ) {
            position = Math.max(token.end(), CastArguments.endOfQuote(text, token.start()));
            tokens.add(text.substring(token.start(), position));
            if (tokens.size() > MAX_TOKENS) {
                throw new CastException("the expression has more than " + MAX_TOKENS + " parts. Shorten it");
            }
        }
    }

    /** An expression that names a column may be enclosed in quotes. */
    static CastFormula parse(String text, ToIntFunction<String> positions) {
        FormulaParser parser = new FormulaParser(text.contains("[") ? CastArguments.unquote(text) : text, positions);
        CastFormula formula = parser.parseConditional();
        if (!parser.tokens.isEmpty()) {
            throw unexpected(parser.next());
        }
        return formula;
    }

    private CastFormula parseConditional() {
        CastFormula chosen = parseOr();
        if (!consumeIf("if")) {
            return chosen;
        }
        CastFormula condition = parseOr();
        expect("else");
        CastFormula otherwise = parseConditional();
        return row -> (FormulaOperators.isTruthy(condition.evaluate(row)) ? chosen : otherwise).evaluate(row);
    }

    private CastFormula parseOr() {
        CastFormula left = parseAnd();
        return consumeIf("or") ? shortCircuit(left, true, parseOr()) : left;
    }

    private CastFormula parseAnd() {
        CastFormula left = parseNot();
        return consumeIf("and") ? shortCircuit(left, false, parseAnd()) : left;
    }

    private static CastFormula shortCircuit(CastFormula left, boolean decisive, CastFormula right) {
        return row -> {
            Object value = left.evaluate(row);
            return FormulaOperators.isTruthy(value) == decisive ? value : right.evaluate(row);
        };
    }

    private CastFormula parseNot() {
        if (consumeIf("not")) {
            CastFormula operand = parseNot();
            return row -> !FormulaOperators.isTruthy(operand.evaluate(row));
        }
        List<CastFormula> operands = new ArrayList<>(List.of(parseSum()));
        List<String> operators = new ArrayList<>();
        while (COMPARISONS.contains(peek())) {
            operators.add(next());
            operands.add(parseSum());
        }
        return operators.isEmpty() ? operands.get(0) : row -> evaluateComparisons(operands, operators, row);
    }

    /** As in Python, {@code a < b < c} tests both pairs. */
    private static @Nullable Object evaluateComparisons(
            List<CastFormula> operands, List<String> operators, @Nullable Object[] row) {
        Object left = operands.get(0).evaluate(row);
        for (int i = 0; i < operators.size(); i++) {
            Object right = operands.get(i + 1).evaluate(row);
            Boolean outcome = FormulaOperators.compare(operators.get(i), left, right);
            if (!FormulaOperators.isTruthy(outcome)) {
                return outcome;
            }
            left = right;
        }
        return true;
    }

    private CastFormula parseSum() {
        CastFormula sum = parseProduct();
        while (peek().equals("+") || peek().equals("-")) {
            sum = binary(sum, next(), parseProduct());
        }
        return sum;
    }

    private CastFormula parseProduct() {
        CastFormula product = parseUnary();
        while (Set.of("*", "/", "//", "%").contains(peek())) {
            product = binary(product, next(), parseUnary());
        }
        return product;
    }

    private CastFormula parseUnary() {
        if (peek().equals("+") || peek().equals("-")) {
            long sign = next().equals("-") ? -1 : 1;
            return binary(row -> sign, "*", parseUnary());
        }
        CastFormula base = parseOperand();
        return consumeIf("**") ? binary(base, "**", parseUnary()) : base;
    }

    private static CastFormula binary(CastFormula left, String operator, CastFormula right) {
        return row -> {
            Object a = left.evaluate(row);
            Object b = right.evaluate(row);
            return a == null || b == null ? null : FormulaOperators.apply(operator, a, b);
        };
    }

    private CastFormula parseOperand() {
        String token = next();
        if (token.equals("(")) {
            CastFormula inner = parseConditional();
            expect(")");
            return inner;
        }
        if (token.startsWith("[") && token.endsWith("]")) {
            int position = positions.applyAsInt(token.substring(1, token.length() - 1));
            return row -> row[position];
        }
        if (consumeIf("(")) {
            return parseCall(token.toLowerCase(Locale.ROOT));
        }
        Object constant = parseConstant(token);
        return row -> constant;
    }

    private static @Nullable Object parseConstant(String token) {
        if (CastArguments.endOfQuote(token, 0) > 0) {
            return CastArguments.unquote(token);
        }
        return switch (token.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            case "none", "null" -> null;
            default ->
                CastValues.asNumber(NumberSpelling.withSignedExponent(token)).orElseThrow(() -> unexpected(token));
        };
    }

    private CastFormula parseCall(String name) {
        List<CastFormula> arguments = new ArrayList<>();
        do {
            arguments.add(parseConditional());
        } while (consumeIf(","));
        expect(")");
        Function<List<Object>, @Nullable Object> function = FormulaOperators.function(name, arguments.size());
        return row -> {
            List<Object> values = new ArrayList<>();
            for (CastFormula argument : arguments) {
                Object value = argument.evaluate(row);
                if (value == null) {
                    return null;
                }
                values.add(value);
            }
            return function.apply(values);
        };
    }

    private String peek() {
        return Objects.requireNonNullElse(tokens.peek(), "");
    }

    private String next() {
        return Objects.requireNonNullElse(tokens.poll(), "");
    }

    private boolean consumeIf(String word) {
        boolean found = peek().equalsIgnoreCase(word);
        if (found) {
            next();
        }
        return found;
    }

    private void expect(String word) {
        if (!consumeIf(word)) {
            throw unexpected(next());
        }
    }

    private static CastException unexpected(String token) {
        return new CastException(
                "the expression cannot be read at " + (token.isEmpty() ? "its end" : CastValues.quote(token))
                        + ". Write columns in brackets and text in quotes, as in function([value] * 2)");
    }
}
