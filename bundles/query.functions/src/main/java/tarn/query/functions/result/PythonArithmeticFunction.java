package tarn.query.functions.result;

import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.cast.CastException;
import tarn.columns.cast.CastValues;
import tarn.columns.cast.Variants;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.columns.vector.VectorOps;

/**
 * Python's arithmetic, where it differs from SQL's: {@code //} and {@code %} round down, a half rounds to even, and a
 * result stays whole until it overflows. A result that is not finite is null. Operands that are text must be
 * {@linkplain Variants variants}.
 */
public final class PythonArithmeticFunction extends DeclaredFunction implements ScalarFunction {
    private static final int MAX_TEXT_LENGTH = 1 << 16;

    public PythonArithmeticFunction() {
        super(
                FunctionHelp.INTERNAL,
                signature("::arithmetic", ColumnType.TEXT),
                signature("::float arithmetic", ColumnType.FLOAT));
    }

    private static Signature signature(String name, ColumnType result) {
        Signature.ParameterType any = Signature.ParameterType.ANY;
        return Signature.of(
                name, result, any.named("left"), any.named("right"), Signature.ParameterType.TEXT.constant("operator"));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        String operator = VectorOps.text(arguments.get(2), 0);
        boolean variant = signature.result() == ColumnType.TEXT;
        try {
            return RowKernels.map(variant ? ColumnType.TEXT : ColumnType.FLOAT, arguments.subList(0, 2), rows, row -> {
                Object result = apply(
                        operator,
                        Variants.read(
                                Objects.requireNonNull(row.value(0)),
                                arguments.get(0).type(),
                                ZoneOffset.UTC),
                        Variants.read(
                                Objects.requireNonNull(row.value(1)),
                                arguments.get(1).type(),
                                ZoneOffset.UTC));
                return variant && result != null ? Variants.encode(result) : result;
            });
        } catch (CastException failure) {
            throw failure.in("::function");
        }
    }

    private static @Nullable Object apply(String operator, Object a, Object b) {
        if (operator.equals("+") && a instanceof String left && b instanceof String right) {
            if (left.length() + right.length() > MAX_TEXT_LENGTH) {
                throw new CastException("the joined text is longer than " + MAX_TEXT_LENGTH + " characters");
            }
            return left + right;
        }
        Number left = CastValues.requireNumber(a);
        Number right = CastValues.requireNumber(b);
        if (left instanceof Long x && right instanceof Long y && !operator.equals("round")) {
            try {
                return applyToIntegers(operator, x, y);
            } catch (ArithmeticException notAnInteger) {
                // Overflow, a negative power or a zero divisor: fall back to floating point.
            }
        }
        double result = applyToFloats(operator, left.doubleValue(), right.doubleValue());
        return Double.isFinite(result) ? result : null;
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
            case "//" -> Math.floor(x / y);
            case "%" -> x % y != 0 && (x < 0) != (y < 0) ? x % y + y : x % y;
            case "round" ->
                CastValues.round(x, (int) Math.max(-ValueCasts.MAX_DIGITS, Math.min(ValueCasts.MAX_DIGITS, y)));
            default -> Math.pow(x, y);
        };
    }
}
