package tarn.query.functions.math;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.List;
import java.util.function.DoubleUnaryOperator;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;

/** The functions that map one float to another, each by one method of {@link Math}. */
public final class FloatFunction extends DeclaredFunction implements ScalarFunction {
    private final DoubleUnaryOperator kernel;

    private FloatFunction(String name, DoubleUnaryOperator kernel, String description, String argument, String result) {
        super(
                new FunctionHelp("Math", description, name + "(" + argument + ")", result),
                Signature.of(name, ColumnType.FLOAT, FLOAT.named("x")));
        this.kernel = kernel;
    }

    public static List<SqlFunction> all() {
        return List.of(
                new FloatFunction("cbrt", Math::cbrt, "The cube root.", "27", "3.0"),
                new FloatFunction("exp", Math::exp, "e to the power x.", "0", "1.0"),
                new FloatFunction(
                        "ln", LogarithmFunction::natural, "The natural logarithm; null unless x > 0.", "1", "0.0"),
                new FloatFunction(
                        "log10",
                        LogarithmFunction::decimal,
                        "The logarithm to base 10; null unless x > 0.",
                        "1000",
                        "3.0"),
                new FloatFunction(
                        "log2", LogarithmFunction::binary, "The logarithm to base 2; null unless x > 0.", "8", "3.0"),
                new FloatFunction("degrees", x -> x / (Math.PI / 180), "Radians as degrees.", "pi()", "180.0"),
                new FloatFunction("radians", Math::toRadians, "Degrees as radians.", "180", "3.141592653589793"),
                new FloatFunction("sin", Math::sin, "The sine of an angle in radians.", "0", "0.0"),
                new FloatFunction("cos", Math::cos, "The cosine.", "0", "1.0"),
                new FloatFunction("tan", Math::tan, "The tangent.", "0", "0.0"),
                new FloatFunction(
                        "cot",
                        x -> x == 0 ? Double.NaN : 1 / Math.tan(x),
                        "The cotangent; null at 0.",
                        "1",
                        "0.6420926159343306"),
                new FloatFunction(
                        "asin",
                        Math::asin,
                        "The inverse sine, in radians; null outside -1 to 1.",
                        "1",
                        "1.5707963267948966"),
                new FloatFunction("acos", Math::acos, "The inverse cosine; null outside -1 to 1.", "1", "0.0"),
                new FloatFunction("atan", Math::atan, "The inverse tangent.", "1", "0.7853981633974483"),
                new FloatFunction("sinh", Math::sinh, "The hyperbolic sine.", "0", "0.0"),
                new FloatFunction("cosh", Math::cosh, "The hyperbolic cosine.", "0", "1.0"),
                new FloatFunction("tanh", Math::tanh, "The hyperbolic tangent.", "0", "0.0"));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.mapDoubles(arguments.get(0), rows, kernel);
    }
}
