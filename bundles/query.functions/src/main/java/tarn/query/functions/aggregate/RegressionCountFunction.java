package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.expression.Expressions;
import tarn.columns.function.DeclaredFunction;

/** {@code regr_count}, {@code regr_avgx} and {@code regr_avgy}, which see only the rows that have both values. */
public final class RegressionCountFunction extends DeclaredFunction implements FunctionMacro {
    public RegressionCountFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The number of rows that have both values, and the mean of x or of y in those rows.",
                        "regr_count(flow, pressure)",
                        ""),
                Signature.of("regr_count", ColumnType.INT, FLOAT.named("y"), FLOAT.named("x")),
                Signature.of("regr_avgx", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")),
                Signature.of("regr_avgy", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")));
    }

    @Override
    public boolean aggregates() {
        return true;
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        int read = signature.name().equals("regr_avgx") ? 1 : 0;
        Expr paired =
                Expressions.nullUnless(List.of(Expressions.isNotNull(arguments.get(1 - read))), arguments.get(read));
        return context.call(signature.name().equals("regr_count") ? "count" : "avg", List.of(paired));
    }
}
