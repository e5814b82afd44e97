package tarn.api.decode;

import java.util.HashMap;
import java.util.List;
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

    /** A publisher's typed blocks, which only the intake writes and reads. */
    public static final InputOptions BLOCKS = new InputOptions("blocks", Map.of());

    /** The charset of the bytes. The default is UTF-8. */
    public static final String ENCODING = "encoding";

    /** How times are spelled, where they could be read in more than one way. */
    public static final String TIME_FORMAT = "time_format";

    /** The zone of times that name none. */
    public static final String TIMEZONE = "timezone";

    /** The options that every format has. */
    public static final List<String> COMMON = List.of(ENCODING, TIME_FORMAT, TIMEZONE);

    /** For a format that lists it: if {@code false}, one bad row fails the whole body. */
    public static final String ACCEPT_PARTIAL = "accept_partial";

    public InputOptions {
        values = Map.copyOf(values);
    }

    public Optional<String> find(String option) {
        return Optional.ofNullable(values.get(option));
    }

    public boolean acceptsPartial() {
        return !"false".equalsIgnoreCase(values.get(ACCEPT_PARTIAL));
    }

    /** Whether two bodies with these options, joined by a line end, give the rows of both. A header line would not. */
    public boolean isJoinable() {
        return format.equals(JSON.format) || format.equals(BLOCKS.format);
    }

    public InputOptions with(String option, String value) {
        return withAll(Map.of(option, value));
    }

    public InputOptions withAll(Map<String, String> others) {
        Map<String, String> changed = new HashMap<>(values);
        changed.putAll(others);
        return new InputOptions(format, changed);
    }

    public InputOptions without(String option) {
        if (!values.containsKey(option)) {
            return this;
        }
        Map<String, String> changed = new HashMap<>(values);
        changed.remove(option);
        return new InputOptions(format, changed);
    }

    /** These options, and the other's where these have none. JSON is the default, so it yields to another format. */
    public InputOptions orElse(InputOptions other) {
        if (other.equals(JSON)) {
            return this;
        }
        return new InputOptions(format.equals(JSON.format) ? other.format : format, other.values).withAll(values);
    }
}
