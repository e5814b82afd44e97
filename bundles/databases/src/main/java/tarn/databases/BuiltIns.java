package tarn.databases;

import java.util.Map;
import java.util.Optional;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** The built-in databases by name. */
record BuiltIns(Map<String, BuiltIn> byName) {
    Optional<BuiltIn> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    void refuseChange(String name) {
        BuiltIn builtIn = byName.get(name);
        if (builtIn != null) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Database '%s' is built in and read only: it shows %s. Use another database."
                            .formatted(name, builtIn.shows()));
        }
    }
}
