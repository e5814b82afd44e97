package tarn.example;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;

/** Adds {@code to_fahrenheit(celsius)}, which may stand anywhere in a statement. */
final class FahrenheitFunction extends DeclaredFunction implements ScalarFunction {
    FahrenheitFunction() {
        super(
                new FunctionHelp("Temperatures", "Degrees Celsius in Fahrenheit.", "to_fahrenheit(100)", "212.0"),
                Signature.of("to_fahrenheit", ColumnType.FLOAT, FLOAT.named("celsius")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return NumberKernels.mapDoubles(arguments.get(0), rows, FahrenheitCast::fromCelsius);
    }
}
