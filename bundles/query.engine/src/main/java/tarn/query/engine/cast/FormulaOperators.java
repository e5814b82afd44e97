package tarn.query.engine.cast;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The operators and functions of {@code ::function}. An operation with no finite result, such as division by zero,
 * gives null.
 */
final class FormulaOperators {
    private static final int MAX_TEXT_LENGTH = 1 << 16;

    private FormulaOperators() {}

    static boolean isTruthy(@Nullable Object value) {
        if (value instanceof Number number) {
            return number.doubleValue() != 0;
        }
        return value != null && !value.equals(false) && !value.equals("");
    }

    static @Nullable Boolean compare(String operator, @Nullable Object a, @Nullable Object b) {
        boolean equality = operator.equals("==") || operator.equals("=");
        if (equality || operator.equals("!=") || operator.equals("<>")) {
            return equality == ((a == null || b == null) ? Objects.equals(a, b) : compareValues(a, b) == 0);
        }
        if (a == null || b == null) {
            return null;
        }
        int order = compareValues(a, b);
        return order == 0 ? operator.endsWith("=") : (order < 0) == operator.startsWith("<");
    }

    private static int compareValues(Object a, Object b) {
        if (a instanceof ZonedDateTime time) {
            return time.toInstant()
                    .compareTo(CastValues.requireTime(b, time.getZone()).toInstant());
        }
        if (b instanceof ZonedDateTime) {
            return -compareValues(b, a);
        }
        Optional<BigDecimal> left = CastValues.asNumber(a).map(CastValues::exactDecimal);
        Optional<BigDecimal> right = CastValues.asNumber(b).map(CastValues::exactDecimal);
        return left.isPresent() && right.isPresent() && !(a instanceof String && b instanceof String)
                ? left.get().compareTo(right.get())
                : CastValues.text(a).compareTo(CastValues.text(b));
    }

    static @Nullable Object apply(String operator, Object a, Object b) {
        if (operator.equals("+") && a instanceof String left && b instanceof String right) {
            if (left.length() + right.length() > MAX_TEXT_LENGTH) {
                throw new CastException("the joined text is longer than " + MAX_TEXT_LENGTH + " characters");
            }
            return left + right;
        }
        Number left = CastValues.requireNumber(a);
        Number right = CastValues.requireNumber(b);
        if (left instanceof Long x && right instanceof Long y && !operator.equals("/")) {
            try {
                return applyToIntegers(operator, x, y);
            } catch (ArithmeticException notAnInteger) {
                // Overflow, a negative power or a zero divisor: fall back to floating point.
            }
        }
        return finiteOrNull(applyToFloats(operator, left.doubleValue(), right.doubleValue()));
    }

    private static long applyToIntegers(String operator, long x, long y) {
        return switch (operator) {
            case "+" -> Math.addExact(x, y);
            case "-" -> Math.subtractExact(x, y);
            case "*" -> Math.multiplyExact(x, y);
            case "//" -> y == -1 ? Math.negateExact(x) : Math.floorDiv(x, y);
            case "%" -> Math.floorMod(x, y);
            default ->
                BigInteger.valueOf(x)
                        .pow(y >= 0 && y <= Long.SIZE ? (int) y : -1)
                        .longValueExact();
        };
    }

    private static double applyToFloats(String operator, double x, double y) {
        return switch (operator) {
            case "+" -> x + y;
            case "-" -> x - y;
            case "*" -> x * y;
            case "/" -> x / y;
            case "//" -> Math.floor(x / y);
            case "%" -> x % y != 0 && (x < 0) != (y < 0) ? x % y + y : x % y;
            default -> Math.pow(x, y);
        };
    }

    private static @Nullable Double finiteOrNull(double value) {
        return Double.isFinite(value) ? value : null;
    }

    static Function<List<Object>, @Nullable Object> function(String name, int arguments) {
        return switch (name + "/" + (arguments > 1 && (name.equals("min") || name.equals("max")) ? "n" : arguments)) {
            case "abs/1" ->
                values -> apply(
                        "*",
                        values.get(0),
                        CastValues.requireNumber(values.get(0)).doubleValue() < 0 ? -1L : 1L);
            case "round/1" ->
                values -> CastValues.truncateToLong(
                        values.get(0) instanceof Long ? values.get(0) : CastValues.round(values.get(0), 0));
            case "round/2" -> values -> finiteOrNull(CastValues.round(values.get(0), clampDigits(values.get(1))));
            case "int/1" -> values -> CastValues.truncateToLong(values.get(0));
            case "float/1" -> values -> CastValues.requireNumber(values.get(0)).doubleValue();
            case "str/1" -> values -> CastValues.text(values.get(0));
            case "len/1" ->
                values -> CastValues.text(values.get(0)).codePoints().count();
            case "sqrt/1" ->
                values -> finiteOrNull(
                        Math.sqrt(CastValues.requireNumber(values.get(0)).doubleValue()));
            case "pow/2" -> values -> apply("**", values.get(0), values.get(1));
            case "min/n" -> values -> Collections.min(values, FormulaOperators::compareValues);
            case "max/n" -> values -> Collections.max(values, FormulaOperators::compareValues);
            default ->
                throw new CastException("there is no function " + CastValues.quote(name) + " of " + arguments
                        + " argument(s). There are abs, round, int, float, str, len, sqrt, pow, min and max");
        };
    }

    private static int clampDigits(Object value) {
        return (int)
                Math.max(-ValueCasts.MAX_DIGITS, Math.min(ValueCasts.MAX_DIGITS, CastValues.truncateToLong(value)));
    }
}
