package tarn.columns.function;

import java.util.List;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Overload;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;
import tarn.api.query.Expr;

/** A function whose help and signatures are given to its constructor. */
public abstract class DeclaredFunction implements SqlFunction {
    private final FunctionHelp help;
    private final List<Signature> signatures;

    protected DeclaredFunction(FunctionHelp help, Signature... signatures) {
        this.help = help;
        this.signatures = List.of(signatures);
    }

    @Override
    public final List<Signature> signatures() {
        return signatures;
    }

    @Override
    public final FunctionHelp help() {
        return help;
    }

    /** A call of this scalar function, for a macro that has no simpler expression for it. */
    public final Expr callWith(Signature signature, List<Expr> arguments) {
        Overload overload = new Overload(this, signature);
        return new Expr.FunctionCall(
                overload, overload.resultType(arguments.get(0).type()), arguments);
    }
}
