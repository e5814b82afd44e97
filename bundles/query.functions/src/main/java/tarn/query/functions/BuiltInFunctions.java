package tarn.query.functions;

import java.util.List;
import org.osgi.service.component.annotations.Component;
import tarn.api.function.FunctionLibrary;
import tarn.api.function.SqlFunction;

/** The bundle's component, where each built-in function is registered. */
@Component(immediate = true, service = FunctionLibrary.class)
public final class BuiltInFunctions implements FunctionLibrary {
    private final List<SqlFunction> functions = List.of();

    @Override
    public List<SqlFunction> functions() {
        return functions;
    }
}
