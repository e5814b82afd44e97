package tarn.api.decode;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A body's format, and what its sender or its policy says about how to read it.
 *
 * @param format an {@link InputFormat#name}
 * @param values by option name: those below, which hold for every format, and the format's own
 */
public record InputOptions(String format, Map<String, String> values) {
    public static final InputOptions JSON = new InputOptions("json", Map.of());

    /** The charset of the bytes. The default is UTF-8. */
    public static final String ENCODING = "encoding";

    /** How times are spelled, where they could be read in more than one way. */
    public static final String TIME_FORMAT = "time_format";

    /** The zone of times that name none. */
    public static final String TIMEZONE = "timezone";

    public InputOptions {
        values = Map.copyOf(values);
    }

    public Optional<String> find(String option) {
        return Optional.ofNullable(values.get(option));
    }

    public InputOptions with(String option, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(option, value);
        return new InputOptions(format, changed);
    }
}
