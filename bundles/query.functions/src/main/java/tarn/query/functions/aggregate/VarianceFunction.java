package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;

/** The variances, and the standard deviation of a population. */
public final class VarianceFunction extends MomentsAggregate {
    public VarianceFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The variance of a sample, and the variance and standard deviation of a whole population.",
                        "variance(value)",
                        ""),
                Signature.of("variance", ColumnType.FLOAT, FLOAT.named("x")),
                Signature.of("var_samp", ColumnType.FLOAT, FLOAT.named("x")),
                Signature.of("var_pop", ColumnType.FLOAT, FLOAT.named("x")),
                Signature.of("stddev_pop", ColumnType.FLOAT, FLOAT.named("x")));
    }

    @Override
    double valueOf(String name, Moments moments) {
        return switch (name) {
            case "var_pop" -> moments.squaresY() / moments.count();
            case "stddev_pop" -> Math.sqrt(moments.squaresY() / moments.count());
            default -> moments.squaresY() / (moments.count() - 1);
        };
    }
}
