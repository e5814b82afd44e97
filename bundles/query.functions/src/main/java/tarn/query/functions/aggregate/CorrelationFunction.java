package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;

/** {@code corr}. */
public final class CorrelationFunction extends MomentsAggregate {
    public CorrelationFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The correlation, from -1 to 1. Null if either value never changes.",
                        "corr(flow, pressure)",
                        ""),
                Signature.of("corr", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")));
    }

    @Override
    double valueOf(String name, Moments moments) {
        double spread = Math.sqrt(moments.squaresX()) * Math.sqrt(moments.squaresY());
        return spread == 0 ? Double.NaN : Math.max(-1, Math.min(1, moments.products() / spread));
    }
}
