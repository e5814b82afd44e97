package tarn.ha.state;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Settings;
import tarn.ha.protocol.ReplicatedTable;

/**
 * The saved settings of replication: whether this member pushes and pulls, and the tables in which {@code start_date}
 * made it skip rows.
 */
public final class ReplicationSettings {
    public static final long NO_START_DATE = Long.MIN_VALUE;

    private static final String SETTINGS_KIND = "replication";
    private static final String GAP_SETTINGS_KIND = "replication gap";

    private final Settings settings;
    private final Set<ReplicatedTable> gaps = ConcurrentHashMap.newKeySet();
    private volatile Map<String, String> values;

    public ReplicationSettings(Settings settings) {
        this.settings = settings;
        values = settings.find(SETTINGS_KIND, "duties").orElse(Map.of());
        settings.all(GAP_SETTINGS_KIND).keySet().stream()
                .map(name -> name.split("\\.", 2))
                .forEach(names -> gaps.add(new ReplicatedTable(names[0], names[1])));
    }

    public boolean isDistributing() {
        return !"false".equals(values.get("distributor"));
    }

    public boolean isConsuming() {
        return !"false".equals(values.get("consumer"));
    }

    /** The earliest load time of the rows that this member fetches. */
    public long sinceMicros() {
        return values.containsKey("since") ? Long.parseLong(values.get("since")) : NO_START_DATE;
    }

    public void setDistributing(boolean on) {
        save(Map.of("distributor", String.valueOf(on)));
    }

    public void setConsuming(boolean on, long since) {
        save(Map.of("consumer", String.valueOf(on), "since", Long.toString(since)));
    }

    public Set<ReplicatedTable> gaps() {
        return gaps;
    }

    void addGap(ReplicatedTable table) {
        if (!gaps.contains(table)) {
            settings.put(GAP_SETTINGS_KIND, table.toString(), Map.of());
            gaps.add(table);
        }
    }

    void removeGap(ReplicatedTable table) {
        if (gaps.contains(table)) {
            settings.remove(GAP_SETTINGS_KIND, table.toString());
            gaps.remove(table);
        }
    }

    private synchronized void save(Map<String, String> changes) {
        Map<String, String> next = new HashMap<>(values);
        next.putAll(changes);
        settings.put(SETTINGS_KIND, "duties", next);
        values = next;
    }
}
