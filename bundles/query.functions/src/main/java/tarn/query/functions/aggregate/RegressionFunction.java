package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;

/** The line that fits pairs of values best, by least squares. */
public final class RegressionFunction extends MomentsAggregate {
    public RegressionFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The slope and intercept of the straight line that fits best, and the share of the variance of y that it explains.",
                        "regr_slope(value, extract(epoch from timestamp))",
                        ""),
                Signature.of("regr_slope", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")),
                Signature.of("regr_intercept", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")),
                Signature.of("regr_r2", ColumnType.FLOAT, FLOAT.named("y"), FLOAT.named("x")));
    }

    @Override
    double valueOf(String name, Moments moments) {
        double slope = moments.slope();
        return switch (name) {
            case "regr_intercept" -> moments.meanY() - slope * moments.meanX();
            case "regr_r2" ->
                moments.squaresY() == 0 && !Double.isNaN(slope)
                        ? 1
                        : Math.min(1, slope * moments.products() / moments.squaresY());
            default -> slope;
        };
    }
}
