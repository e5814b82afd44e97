package tarn.kit.load;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Settings;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;

/**
 * When streaming buffers are sealed. Each value comes from the table's setting, else its database's, else the node's.
 */
public final class BufferThresholds {
    public static final Help HELP = Help.writes(
            "set buffer threshold",
            "where [dbms = [name] and table = [name] and] time = [time] and volume = [size]"
                    + " and write_immediate = [true|false]",
            "Sets when streamed rows are sealed into a batch, and whether queries see them before.",
            "set buffer threshold where dbms = plant and time = 10 seconds and volume = 1MB");
    public static final Help FLUSH_HELP = Help.writes(
                    "flush buffers",
                    "[where dbms = [name] [and table = [name]]]",
                    "Seals streaming buffers now.",
                    "flush buffers")
            .acrossNetwork();
    public static final String ANY = "*";

    private static final String MICROS = "micros";
    private static final String BYTES = "bytes";
    private static final String IMMEDIATE = "write_immediate";

    private static final String KIND = "buffer threshold";
    private static final BufferThreshold DEFAULT = new BufferThreshold(TimeUnit.MINUTES.toMicros(1), 10 << 10, true);

    private final Settings settings;
    private final Map<String, Map<String, String>> byScope;

    /** A buffer is sealed at this age or this size, and its rows are queryable before that if {@code immediate}. */
    public record BufferThreshold(long micros, long bytes, boolean immediate) {
        private BufferThreshold with(Map<String, String> values) {
            return new BufferThreshold(
                    values.containsKey(MICROS) ? Long.parseLong(values.get(MICROS)) : micros,
                    values.containsKey(BYTES) ? Long.parseLong(values.get(BYTES)) : bytes,
                    values.containsKey(IMMEDIATE) ? Boolean.parseBoolean(values.get(IMMEDIATE)) : immediate);
        }
    }

    public BufferThresholds(Settings settings) {
        this.settings = settings;
        byScope = new ConcurrentHashMap<>(settings.all(KIND));
    }

    public BufferThreshold of(String dbms, String table) {
        return byScope.isEmpty()
                ? DEFAULT
                : DEFAULT.with(values(ANY, ANY)).with(values(dbms, ANY)).with(values(dbms, table));
    }

    /** Whether any table has {@code write_immediate = false}. */
    public boolean anyDefersWrites() {
        return byScope.values().stream().anyMatch(values -> "false".equals(values.get(IMMEDIATE)));
    }

    /** Runs {@link #HELP the command}. */
    public void set(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "time", "volume", "write_immediate");
        Map<String, String> changes = new HashMap<>();
        options.duration("time")
                .map(Duration::toMillis)
                .ifPresent(millis -> changes.put(MICROS, Long.toString(millis * 1_000)));
        options.bytes("volume").ifPresent(bytes -> changes.put(BYTES, bytes.toString()));
        options.find("write_immediate")
                .ifPresent(text -> changes.put(IMMEDIATE, String.valueOf(options.flag("write_immediate", true))));
        if (changes.isEmpty()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "Give at least one of time, volume and write_immediate.");
        }
        Optional<String> table = tableFilter(options);
        set(IdentifierRules.databaseFilter(options).orElse(ANY), table.orElse(ANY), changes);
    }

    /** The table that a command about buffers names; empty for all of them. */
    public static Optional<String> tableFilter(Options options) {
        Optional<String> table = IdentifierRules.tableFilter(options);
        if (table.isPresent() && IdentifierRules.databaseFilter(options).isEmpty()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "A table needs its database. Add: dbms = …");
        }
        return table;
    }

    private synchronized void set(String dbms, String table, Map<String, String> changes) {
        Map<String, String> values = new HashMap<>(values(dbms, table));
        values.putAll(changes);
        settings.put(KIND, dbms + "." + table, values);
        byScope.put(dbms + "." + table, Map.copyOf(values));
    }

    private Map<String, String> values(String dbms, String table) {
        return byScope.getOrDefault(dbms + "." + table, Map.of());
    }
}
