package tarn.operator;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Settings;
import tarn.columns.time.Timestamps;

/** When streaming buffers are sealed. Each value comes from the table's setting, else its database's, else the node's. */
final class Thresholds {
    static final String ANY = "*";
    static final String MICROS = "micros";
    static final String BYTES = "bytes";
    static final String IMMEDIATE = "write_immediate";

    private static final String KIND = "buffer threshold";
    private static final Threshold DEFAULT = new Threshold(Timestamps.MINUTE, 10 << 10, true);

    private final Settings settings;
    private final Map<String, Map<String, String>> byScope;

    /** A buffer is sealed at this age or this size, and its rows are queryable before that if {@code immediate}. */
    record Threshold(long micros, long bytes, boolean immediate) {
        private Threshold with(Map<String, String> values) {
            return new Threshold(
                    values.containsKey(MICROS) ? Long.parseLong(values.get(MICROS)) : micros,
                    values.containsKey(BYTES) ? Long.parseLong(values.get(BYTES)) : bytes,
                    values.containsKey(IMMEDIATE) ? Boolean.parseBoolean(values.get(IMMEDIATE)) : immediate);
        }
    }

    Thresholds(Settings settings) {
        this.settings = settings;
        byScope = new ConcurrentHashMap<>(settings.all(KIND));
    }

    Threshold of(String dbms, String table) {
        return byScope.isEmpty()
                ? DEFAULT
                : DEFAULT.with(values(ANY, ANY)).with(values(dbms, ANY)).with(values(dbms, table));
    }

    /** Whether the rows of any table may be held back. */
    boolean anyHolds() {
        return byScope.values().stream().anyMatch(values -> "false".equals(values.get(IMMEDIATE)));
    }

    synchronized void set(String dbms, String table, Map<String, String> changes) {
        Map<String, String> values = new HashMap<>(values(dbms, table));
        values.putAll(changes);
        settings.put(KIND, dbms + "." + table, values);
        byScope.put(dbms + "." + table, Map.copyOf(values));
    }

    private Map<String, String> values(String dbms, String table) {
        return byScope.getOrDefault(dbms + "." + table, Map.of());
    }
}
