package tarn.example;

import org.osgi.service.component.annotations.Component;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.CastProvider;

/** Adds {@code select value::fahrenheit from …}. */
@Component(immediate = true, service = CastProvider.class)
public final class FahrenheitCast implements CastProvider {
    static double fromCelsius(double degrees) {
        return degrees * 9 / 5 + 32;
    }

    @Override
    public String name() {
        return "fahrenheit";
    }

    @Override
    public Object apply(Object value, String argument) {
        if (value instanceof Number celsius && argument.isEmpty()) {
            return fromCelsius(celsius.doubleValue());
        }
        throw new TarnException(
                ErrorCode.SQL_FAILURE, "::fahrenheit takes no argument. Use it on a numeric column, in Celsius.");
    }
}
