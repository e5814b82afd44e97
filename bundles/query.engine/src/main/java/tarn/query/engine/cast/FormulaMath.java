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

/** The operators and functions of {@code ::function}. What has no finite result, such as division by zero, is null. */
final class FormulaMath {
    private static final int LONGEST_TEXT = 1 << 16;

    private FormulaMath() {}

    static boolean holds(@Nullable Object value) {
        if (value instanceof Number number) {
            return number.doubleValue() != 0;
        }
        return value != null && !value.equals(false) && !value.equals("");
    }

    static @Nullable Boolean compare(String operator, @Nullable Object a, @Nullable Object b) {
        boolean equality = operator.equals("==") || operator.equals("=");
        if (equality || operator.equals("!=") || operator.equals("<>")) {
            return equality == ((a == null || b == null) ? Objects.equals(a, b) : order(a, b) == 0);
        }
        if (a == null || b == null) {
            return null;
        }
        int order = order(a, b);
        return order == 0 ? operator.endsWith("=") : (order < 0) == operator.startsWith("<");
    }

    private static int order(Object a, Object b) {
        if (a instanceof ZonedDateTime time) {
            return time.toInstant().compareTo(CastValues.time(b, time.getZone()).toInstant());
        }
        if (b instanceof ZonedDateTime) {
            return -order(b, a);
        }
        Optional<BigDecimal> left = CastValues.asNumber(a).map(CastValues::exact);
        Optional<BigDecimal> right = CastValues.asNumber(b).map(CastValues::exact);
        return left.isPresent() && right.isPresent() && !(a instanceof String && b instanceof String)
                ? left.get().compareTo(right.get())
                : CastValues.text(a).compareTo(CastValues.text(b));
    }

    static @Nullable Object apply(String operator, Object a, Object b) {
        if (operator.equals("+") && a instanceof String left && b instanceof String right) {
            if (left.length() + right.length() > LONGEST_TEXT) {
                throw new CastFailure("the joined text is longer than " + LONGEST_TEXT + " characters");
            }
            return left + right;
        }
        Number left = CastValues.number(a);
        Number right = CastValues.number(b);
        if (left instanceof Long x && right instanceof Long y && !operator.equals("/")) {
            try {
                return whole(operator, x, y);
            } catch (ArithmeticException notWhole) {
                // Too large for 64 bits, a negative power or a zero divisor: floating point has the answer, if there is
                // one.
            }
        }
        return finite(real(operator, left.doubleValue(), right.doubleValue()));
    }

    private static long whole(String operator, long x, long y) {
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

    private static double real(String operator, double x, double y) {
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

    private static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }

    static Function<List<Object>, @Nullable Object> function(String name, int arguments) {
        return switch (name + "/" + (arguments > 1 && (name.equals("min") || name.equals("max")) ? "n" : arguments)) {
            case "abs/1" ->
                values -> apply(
                        "*", values.get(0), CastValues.number(values.get(0)).doubleValue() < 0 ? -1L : 1L);
            case "round/1" ->
                values -> CastValues.whole(
                        values.get(0) instanceof Long ? values.get(0) : CastValues.rounded(values.get(0), 0));
            case "round/2" -> values -> finite(CastValues.rounded(values.get(0), digits(values.get(1))));
            case "int/1" -> values -> CastValues.whole(values.get(0));
            case "float/1" -> values -> CastValues.number(values.get(0)).doubleValue();
            case "str/1" -> values -> CastValues.text(values.get(0));
            case "len/1" ->
                values -> CastValues.text(values.get(0)).codePoints().count();
            case "sqrt/1" ->
                values -> finite(Math.sqrt(CastValues.number(values.get(0)).doubleValue()));
            case "pow/2" -> values -> apply("**", values.get(0), values.get(1));
            case "min/n" -> values -> Collections.min(values, FormulaMath::order);
            case "max/n" -> values -> Collections.max(values, FormulaMath::order);
            default ->
                throw new CastFailure("there is no function " + CastValues.quote(name) + " of " + arguments
                        + " argument(s). There are abs, round, int, float, str, len, sqrt, pow, min and max");
        };
    }

    private static int digits(Object value) {
        return (int) Math.max(-StandardCasts.MOST_DIGITS, Math.min(StandardCasts.MOST_DIGITS, CastValues.whole(value)));
    }
}
