package tarn.example;

import java.util.List;
import org.osgi.service.component.annotations.Component;
import tarn.api.function.FunctionLibrary;
import tarn.api.function.SqlFunction;

/** Registers the bundle's SQL functions. */
@Component(immediate = true, service = FunctionLibrary.class)
public final class ExampleFunctions implements FunctionLibrary {
    private final List<SqlFunction> functions = List.of(new FahrenheitFunction(), new RootMeanSquareFunction());

    @Override
    public List<SqlFunction> functions() {
        return functions;
    }
}
