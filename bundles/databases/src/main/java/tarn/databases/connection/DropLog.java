package tarn.databases.connection;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Settings;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;

/**
 * The record of dropped tables and partitions, saved in the settings. A drop is saved as begun before any row is
 * deleted, so that it can be finished after a crash.
 */
public final class DropLog {
    private static final String KIND = "drops";
    private static final String BEGUN = "begun";
    private static final String DONE = "done";

    private final Settings settings;
    private final Map<String, DatabaseDrops> byDatabase = new ConcurrentHashMap<>();

    public DropLog(Settings settings) {
        this.settings = settings;
        settings.all(KIND).forEach((dbms, saved) -> {
            List<DropRecord> done = new ArrayList<>();
            List<DropRecord> begun = new ArrayList<>();
            saved.forEach((text, state) -> (state.equals(DONE) ? done : begun).add(DropRecord.parse(text)));
            byDatabase.put(dbms, DatabaseDrops.of(done, begun));
        });
    }

    public List<DropRecord> done() {
        return byDatabase.values().stream()
                .flatMap(drops -> drops.done().stream())
                .toList();
    }

    public List<DropRecord> done(String dbms, String table) {
        return entries(dbms).byTable().getOrDefault(table, List.of());
    }

    public List<DropRecord> begun(String dbms) {
        return entries(dbms).begun();
    }

    public boolean contains(DropRecord drop) {
        return done(drop.dbms(), drop.table()).stream().anyMatch(known -> known.includes(drop))
                || begun(drop.dbms()).contains(drop);
    }

    /** For each origin, the last row id that a drop of the whole table covered. */
    public Map<Integer, Long> frontier(String dbms, String table) {
        return frontier(done(dbms, table));
    }

    /** The same, from a list of one table's drops. */
    public static Map<Integer, Long> frontier(List<DropRecord> drops) {
        Map<Integer, Long> frontier = Map.of();
        for (DropRecord drop : drops) {
            if (drop.range() == null) {
                frontier = HighWaterMarks.max(frontier, drop.frontier());
            }
        }
        return frontier;
    }

    /**
     * Whether a drop of the whole table covers this receipt. Such receipts remain if the table already had newer rows
     * when a replica's drop arrived.
     */
    public boolean isDroppedWithTable(String dbms, Receipt receipt) {
        return receipt.lastRowId()
                <= frontier(dbms, receipt.table()).getOrDefault(receipt.batch().member(), 0L);
    }

    public synchronized void begin(String dbms, List<DropRecord> drops) {
        List<DropRecord> begun = new ArrayList<>(begun(dbms));
        drops.stream().filter(drop -> !begun.contains(drop)).forEach(begun::add);
        replace(dbms, entries(dbms).done(), begun);
    }

    /** Ends drops that were begun. Those that succeeded are recorded as done, and the others are removed. */
    public synchronized void end(String dbms, List<DropRecord> drops, List<DropRecord> succeeded) {
        List<DropRecord> done = new ArrayList<>(entries(dbms).done());
        for (DropRecord drop : succeeded) {
            done.removeIf(drop::includes);
            done.add(drop);
        }
        List<DropRecord> begun = new ArrayList<>(begun(dbms));
        begun.removeAll(drops);
        replace(dbms, done, begun);
    }

    /** Updates memory before the settings, so that dropped row ids are not reused even if the disk is full. */
    private void replace(String dbms, List<DropRecord> done, List<DropRecord> begun) {
        byDatabase.put(dbms, DatabaseDrops.of(done, begun));
        Map<String, String> saved = new LinkedHashMap<>();
        done.forEach(drop -> saved.put(drop.text(), DONE));
        begun.forEach(drop -> saved.put(drop.text(), BEGUN));
        settings.put(KIND, dbms, saved);
    }

    private DatabaseDrops entries(String dbms) {
        return byDatabase.getOrDefault(dbms, DatabaseDrops.NONE);
    }

    private record DatabaseDrops(List<DropRecord> done, List<DropRecord> begun, Map<String, List<DropRecord>> byTable) {
        static final DatabaseDrops NONE = of(List.of(), List.of());

        static DatabaseDrops of(List<DropRecord> done, List<DropRecord> begun) {
            Map<String, List<DropRecord>> byTable = new HashMap<>();
            done.forEach(drop -> byTable.computeIfAbsent(drop.table(), table -> new ArrayList<>())
                    .add(drop));
            return new DatabaseDrops(List.copyOf(done), List.copyOf(begun), byTable);
        }
    }
}
