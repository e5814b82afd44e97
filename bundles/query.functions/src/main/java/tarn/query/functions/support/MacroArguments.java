package tarn.query.functions.support;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.expression.ConstantFolder;

/** Reads and makes the constant arguments of macros. */
public final class MacroArguments {
    private MacroArguments() {}

    /** The value of a constant parameter's argument. */
    public static @Nullable Object constant(Expr argument) {
        return ConstantFolder.valueOf(argument);
    }

    public static boolean isNull(Expr argument) {
        return argument instanceof Expr.Literal literal && literal.value() == null;
    }

    /** The zone in a {@code QUERY_ZONE} argument, which is the last. */
    public static ZoneId queryZone(List<Expr> arguments) {
        return ZoneId.of(String.valueOf(constant(arguments.get(arguments.size() - 1))));
    }

    public static Expr text(String value) {
        return new Expr.Literal(ColumnType.TEXT, value);
    }

    /**
     * A time, or a constant that spells one. A column of another type is refused, as it is in a comparison with a time.
     */
    public static Expr time(Expr argument, String function, FunctionMacro.MacroContext context) {
        if (argument.type() != ColumnType.TIMESTAMP && !(argument instanceof Expr.Literal)) {
            throw FunctionErrors.invalid(
                    function + "() needs a timestamp. Convert the argument with CAST or to_timestamp().");
        }
        return context.call("cast_timestamp", List.of(argument));
    }
}
