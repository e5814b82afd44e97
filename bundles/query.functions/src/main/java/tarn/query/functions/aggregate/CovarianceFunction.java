package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;

/** {@code covar_samp} and {@code covar_pop}. */
public final class CovarianceFunction extends MomentsAggregate {
    public CovarianceFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The covariance of a sample, or of a whole population.",
                        "covar_samp(flow, pressure)",
                        ""),
                Signature.of("covar_samp", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")),
                Signature.of("covar_pop", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")));
    }

    @Override
    double valueOf(String name, Moments moments) {
        return moments.products() / (moments.count() - (name.equals("covar_pop") ? 0 : 1));
    }
}
