package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;

/** {@code log}, and the kernels of the logarithms with a fixed base. */
public final class LogarithmFunction extends DeclaredFunction implements ScalarFunction {

    public LogarithmFunction() {
        super(
                new FunctionHelp(
                        "Math", "The logarithm to a base, 10 unless given; null unless x > 0.", "log(2, 64)", "6.0"),
                Signature.of("log", ColumnType.FLOAT, FLOAT.named("x")),
                Signature.of("log", ColumnType.FLOAT, FLOAT.named("base"), FLOAT.named("x")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return arguments.size() == 1
                ? NumberKernels.mapDoubles(arguments.get(0), rows, LogarithmFunction::decimal)
                : NumberKernels.combineDoubles(arguments, rows, LogarithmFunction::toBase);
    }

    static double natural(double x) {
        return x > 0 ? Math.log(x) : Double.NaN;
    }

    static double decimal(double x) {
        return x > 0 ? Math.log10(x) : Double.NaN;
    }

    static double binary(double x) {
        return toBase(2, x);
    }

    /** A quotient of logarithms can just miss the whole number that belongs to an exact power. */
    private static double toBase(double base, double x) {
        double logarithm = base == 1 ? Double.NaN : natural(x) / natural(base);
        double whole = Math.rint(logarithm);
        return Math.abs(logarithm - whole) < 1e-12 && whole != 0 && Math.pow(base, whole) == x ? whole : logarithm;
    }
}
