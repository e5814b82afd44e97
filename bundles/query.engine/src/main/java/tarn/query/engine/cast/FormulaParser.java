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

/** Compiles the expressions of {@code ::function}: Python's operators and conditionals over columns in brackets. */
final class FormulaParser {
    /** Bounds the recursion here and in evaluation. */
    private static final int MOST_TOKENS = 400;

    private static final Pattern TOKEN = Pattern.compile(
            "\\[[^\\]]*+]|(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?+|\\w++|\\*\\*|//|[<>=!]=|<>|\\S");
    private static final Set<String> COMPARISONS = Set.of("<", "<=", ">", ">=", "==", "=", "!=", "<>");

    private final Deque<String> tokens = new ArrayDeque<>();
    private final ToIntFunction<String> positions;

    private FormulaParser(String text, ToIntFunction<String> positions) {
        this.positions = positions;
        Matcher token = TOKEN.matcher(text);
        for (int at = 0; token.find(at); ) {
            at = Math.max(token.end(), CastValues.endOfQuote(text, token.start()));
            tokens.add(text.substring(token.start(), at));
            if (tokens.size() > MOST_TOKENS) {
                throw new CastFailure("the expression has more than " + MOST_TOKENS + " parts. Shorten it");
            }
        }
    }

    /** An expression that names a column may also stand in quotes. */
    static Formula parse(String text, ToIntFunction<String> positions) {
        FormulaParser parser = new FormulaParser(text.contains("[") ? CastValues.unquote(text) : text, positions);
        Formula formula = parser.conditional();
        if (!parser.tokens.isEmpty()) {
            throw unexpected(parser.next());
        }
        return formula;
    }

    private Formula conditional() {
        Formula chosen = or();
        if (!take("if")) {
            return chosen;
        }
        Formula condition = or();
        expect("else");
        Formula otherwise = conditional();
        return row -> (FormulaMath.holds(condition.of(row)) ? chosen : otherwise).of(row);
    }

    private Formula or() {
        Formula left = and();
        return take("or") ? shortCircuit(left, true, or()) : left;
    }

    private Formula and() {
        Formula left = not();
        return take("and") ? shortCircuit(left, false, and()) : left;
    }

    private static Formula shortCircuit(Formula left, boolean decisive, Formula right) {
        return row -> {
            Object value = left.of(row);
            return FormulaMath.holds(value) == decisive ? value : right.of(row);
        };
    }

    private Formula not() {
        if (take("not")) {
            Formula operand = not();
            return row -> !FormulaMath.holds(operand.of(row));
        }
        List<Formula> operands = new ArrayList<>(List.of(sum()));
        List<String> operators = new ArrayList<>();
        while (COMPARISONS.contains(peek())) {
            operators.add(next());
            operands.add(sum());
        }
        return operators.isEmpty() ? operands.get(0) : row -> chain(operands, operators, row);
    }

    /** As in Python, {@code a < b < c} tests both pairs. */
    private static @Nullable Object chain(List<Formula> operands, List<String> operators, @Nullable Object[] row) {
        Object left = operands.get(0).of(row);
        for (int i = 0; i < operators.size(); i++) {
            Object right = operands.get(i + 1).of(row);
            Boolean outcome = FormulaMath.compare(operators.get(i), left, right);
            if (!FormulaMath.holds(outcome)) {
                return outcome;
            }
            left = right;
        }
        return true;
    }

    private Formula sum() {
        Formula sum = product();
        while (peek().equals("+") || peek().equals("-")) {
            sum = binary(sum, next(), product());
        }
        return sum;
    }

    private Formula product() {
        Formula product = signed();
        while (Set.of("*", "/", "//", "%").contains(peek())) {
            product = binary(product, next(), signed());
        }
        return product;
    }

    private Formula signed() {
        if (peek().equals("+") || peek().equals("-")) {
            long sign = next().equals("-") ? -1 : 1;
            return binary(row -> sign, "*", signed());
        }
        Formula base = operand();
        return take("**") ? binary(base, "**", signed()) : base;
    }

    private static Formula binary(Formula left, String operator, Formula right) {
        return row -> {
            Object a = left.of(row);
            Object b = right.of(row);
            return a == null || b == null ? null : FormulaMath.apply(operator, a, b);
        };
    }

    private Formula operand() {
        String token = next();
        if (token.equals("(")) {
            Formula inner = conditional();
            expect(")");
            return inner;
        }
        if (token.startsWith("[") && token.endsWith("]")) {
            int position = positions.applyAsInt(token.substring(1, token.length() - 1));
            return row -> row[position];
        }
        if (take("(")) {
            return call(token.toLowerCase(Locale.ROOT));
        }
        Object constant = constant(token);
        return row -> constant;
    }

    private static @Nullable Object constant(String token) {
        if (CastValues.endOfQuote(token, 0) > 0) {
            return CastValues.unquote(token);
        }
        return switch (token.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            case "none", "null" -> null;
            default -> CastValues.asNumber(token).orElseThrow(() -> unexpected(token));
        };
    }

    private Formula call(String name) {
        List<Formula> arguments = new ArrayList<>();
        do {
            arguments.add(conditional());
        } while (take(","));
        expect(")");
        Function<List<Object>, @Nullable Object> function = FormulaMath.function(name, arguments.size());
        return row -> {
            List<Object> values = new ArrayList<>();
            for (Formula argument : arguments) {
                Object value = argument.of(row);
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

    private boolean take(String word) {
        boolean found = peek().equalsIgnoreCase(word);
        if (found) {
            next();
        }
        return found;
    }

    private void expect(String word) {
        if (!take(word)) {
            throw unexpected(next());
        }
    }

    private static CastFailure unexpected(String token) {
        return new CastFailure(
                "the expression cannot be read at " + (token.isEmpty() ? "its end" : CastValues.quote(token))
                        + ". Write columns in brackets and text in quotes, as in function([value] * 2)");
    }
}
