package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.BOOL;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;

/** {@code bool_and} and {@code bool_or}, which are the least and the greatest truth value. */
public final class BooleanAggregateFunction extends DeclaredFunction implements FunctionMacro {
    public BooleanAggregateFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "Whether the condition is true for every row, or with bool_or for any. Nulls are left out.",
                        "bool_and(value < 80)",
                        ""),
                Signature.of("bool_and", ColumnType.BOOL, BOOL.named("condition")),
                Signature.of("every", ColumnType.BOOL, BOOL.named("condition")),
                Signature.of("bool_or", ColumnType.BOOL, BOOL.named("condition")));
    }

    @Override
    public boolean aggregates() {
        return true;
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Aggregate.Kind kind = signature.name().equals("bool_or") ? Aggregate.Kind.MAX : Aggregate.Kind.MIN;
        return context.aggregate(new Aggregate(kind, arguments.get(0), null));
    }
}
