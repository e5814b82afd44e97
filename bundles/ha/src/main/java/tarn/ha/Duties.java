package tarn.ha;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Settings;

/** Whether this member pushes and pulls, and the tables in which {@code start_date} has left it a gap. All are saved. */
final class Duties {
    static final long ALWAYS = Long.MIN_VALUE;

    private static final String KIND = "replication";
    private static final String GAP = "replication gap";

    private final Settings settings;
    private final Set<TableKey> gaps = ConcurrentHashMap.newKeySet();
    private volatile Map<String, String> values;

    Duties(Settings settings) {
        this.settings = settings;
        values = settings.find(KIND, "duties").orElse(Map.of());
        settings.all(GAP).keySet().stream()
                .map(name -> name.split("\\.", 2))
                .forEach(names -> gaps.add(new TableKey(names[0], names[1])));
    }

    boolean distributing() {
        return !"false".equals(values.get("distributor"));
    }

    boolean consuming() {
        return !"false".equals(values.get("consumer"));
    }

    /** The earliest load time of the rows that this member fetches. */
    long since() {
        return values.containsKey("since") ? Long.parseLong(values.get("since")) : ALWAYS;
    }

    void distribute(boolean on) {
        change(Map.of("distributor", String.valueOf(on)));
    }

    void consume(boolean on, long since) {
        change(Map.of("consumer", String.valueOf(on), "since", Long.toString(since)));
    }

    Set<TableKey> gaps() {
        return gaps;
    }

    void addGap(TableKey table) {
        if (!gaps.contains(table)) {
            settings.put(GAP, table.toString(), Map.of());
            gaps.add(table);
        }
    }

    void removeGap(TableKey table) {
        if (gaps.contains(table)) {
            settings.remove(GAP, table.toString());
            gaps.remove(table);
        }
    }

    private synchronized void change(Map<String, String> changes) {
        Map<String, String> next = new HashMap<>(values);
        next.putAll(changes);
        settings.put(KIND, "duties", next);
        values = next;
    }
}
