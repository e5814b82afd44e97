package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.INT;

import java.util.List;
import java.util.Optional;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;
import tarn.query.functions.support.FunctionErrors;

/** The operations on the bits of two integers, as for a device's status word. */
public final class BitFunction extends DeclaredFunction implements ScalarFunction {
    private final LongBinaryOperator kernel;
    private final @Nullable String sql;

    private BitFunction(
            String name, String second, LongBinaryOperator kernel, @Nullable String sql, FunctionHelp help) {
        super(help, Signature.of(name, ColumnType.INT, INT.named("x"), INT.named(second)));
        this.kernel = kernel;
        this.sql = sql;
    }

    public static List<SqlFunction> all() {
        return List.of(
                new BitFunction(
                        "bitand",
                        "y",
                        (x, y) -> x & y,
                        "{0} & {1}",
                        new FunctionHelp("Math", "The bits that both have.", "bitand(12, 10)", "8")),
                new BitFunction(
                        "bitor",
                        "y",
                        (x, y) -> x | y,
                        "{0} | {1}",
                        new FunctionHelp("Math", "The bits that either has.", "bitor(12, 10)", "14")),
                new BitFunction(
                        "bitxor",
                        "y",
                        (x, y) -> x ^ y,
                        null,
                        new FunctionHelp("Math", "The bits that just one has.", "bitxor(12, 10)", "6")),
                new BitFunction(
                        "shift_left",
                        "places",
                        (x, n) -> x << position(n),
                        null,
                        new FunctionHelp("Math", "Moves the bits up by 0 to 63 places.", "shift_left(1, 4)", "16")),
                new BitFunction(
                        "shift_right",
                        "places",
                        (x, n) -> x >> position(n),
                        null,
                        new FunctionHelp(
                                "Math", "Moves the bits down, and keeps the sign.", "shift_right(16, 4)", "1")),
                new BitFunction(
                        "get_bit",
                        "position",
                        (x, n) -> (x >> position(n)) & 1,
                        null,
                        new FunctionHelp("Math", "One bit, counted from 0 for the lowest.", "get_bit(12, 2)", "1")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.combineLongs(ColumnType.INT, arguments, rows, kernel);
    }

    @Override
    public Optional<String> pushedDownSql(Signature signature, StoreDialect dialect) {
        return Optional.ofNullable(sql);
    }

    private static int position(long bit) {
        if (bit < 0 || bit >= Long.SIZE) {
            throw FunctionErrors.invalid("An integer has no bit " + bit + ". Give a number from 0 to 63.");
        }
        return (int) bit;
    }
}
