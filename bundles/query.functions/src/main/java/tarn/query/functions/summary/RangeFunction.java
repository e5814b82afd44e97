package tarn.query.functions.summary;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;

/** {@code range}. */
public final class RangeFunction extends DeclaredFunction implements FunctionMacro {
    public RangeFunction() {
        super(
                new FunctionHelp(
                        "Aggregates", "The greatest value less the least. Of times, in seconds.", "range(value)", ""),
                Signature.of("range", null, ANY.named("value")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Expr greatest = context.aggregate(new Aggregate(Aggregate.Kind.MAX, arguments.get(0), null));
        Expr least = context.aggregate(new Aggregate(Aggregate.Kind.MIN, arguments.get(0), null));
        return context.operator(Op.SUBTRACT, List.of(greatest, least));
    }

    @Override
    public boolean aggregates() {
        return true;
    }
}
