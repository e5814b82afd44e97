package tarn.api.store;

import java.util.Map;
import java.util.Optional;

/**
 * A connected database.
 *
 * @param options those of {@code connect dbms}, with {@code type} and {@code layout} (columns or rows) always present,
 *     and {@code file} for SQLite unless {@code memory} is true
 */
public record Database(String name, Map<String, String> options) {
    public Database {
        options = Map.copyOf(options);
    }

    public Optional<String> option(String key) {
        return Optional.ofNullable(options.get(key));
    }

    /** Leaves out the options, which may hold a password. */
    @Override
    public String toString() {
        return name;
    }
}
