package tarn.query.functions.json;

import static tarn.api.function.Signature.ParameterType.INT;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.MacroArguments;

/** {@code array_length}. */
public final class ArrayLengthFunction extends DeclaredFunction implements FunctionMacro {
    public ArrayLengthFunction() {
        super(
                new FunctionHelp(
                        "JSON",
                        "The number of elements of an array; null if it has none. The dimension must be 1.",
                        "array_length('[4, 7]', 1)",
                        "2"),
                Signature.of("array_length", ColumnType.INT, TEXT.named("json"), INT.constant("dimension")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        if (!Long.valueOf(1).equals(MacroArguments.constant(arguments.get(1)))) {
            throw FunctionErrors.invalid(
                    "array_length() counts only dimension 1. For an inner array, write array_length(a[1], 1).");
        }
        return context.call(
                "nullif",
                List.of(
                        context.call("json_array_length", arguments.subList(0, 1)),
                        new Expr.Literal(ColumnType.INT, 0L)));
    }
}
