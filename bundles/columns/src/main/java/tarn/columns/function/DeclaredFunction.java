package tarn.columns.function;

import java.util.List;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;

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
}
