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

/** The saved drops. Each is saved as begun before its rows go, so that one cut short by a crash can be finished. */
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
                .flatMap(databaseDrops -> databaseDrops.done().stream())
                .toList();
    }

    public List<DropRecord> done(String dbms, String table) {
        return entries(dbms).byTable().getOrDefault(table, List.of());
    }

    public List<DropRecord> begun(String dbms) {
        return entries(dbms).begun();
    }

    public boolean contains(DropRecord dropRecord) {
        return done(dropRecord.dbms(), dropRecord.table()).stream().anyMatch(known -> known.includes(dropRecord))
                || begun(dropRecord.dbms()).contains(dropRecord);
    }

    /** The rows that went when a table was dropped whole. */
    public Map<Integer, Long> frontier(String dbms, String table) {
        Map<Integer, Long> frontier = Map.of();
        for (DropRecord dropRecord : done(dbms, table)) {
            if (dropRecord.range() == null) {
                frontier = HighWaterMarks.max(frontier, dropRecord.frontier());
            }
        }
        return frontier;
    }

    /** Whether a receipt outlived its table, which had newer rows by the time that a replica's drop arrived. */
    public boolean isDroppedWithTable(String dbms, Receipt receipt) {
        return receipt.lastRowId()
                <= frontier(dbms, receipt.table()).getOrDefault(receipt.batch().member(), 0L);
    }

    public synchronized void begin(String dbms, List<DropRecord> drops) {
        List<DropRecord> begun = new ArrayList<>(begun(dbms));
        drops.stream().filter(dropRecord -> !begun.contains(dropRecord)).forEach(begun::add);
        replace(dbms, entries(dbms).done(), begun);
    }

    /** Ends drops that were begun: those that went through are kept, and the rest forgotten. */
    public synchronized void end(String dbms, List<DropRecord> drops, List<DropRecord> succeeded) {
        List<DropRecord> done = new ArrayList<>(entries(dbms).done());
        for (DropRecord dropRecord : succeeded) {
            done.removeIf(dropRecord::includes);
            done.add(dropRecord);
        }
        List<DropRecord> begun = new ArrayList<>(begun(dbms));
        begun.removeAll(drops);
        replace(dbms, done, begun);
    }

    /** Memory changes first: even if the disk is full, this run must not hand out the dropped row ids again. */
    private void replace(String dbms, List<DropRecord> done, List<DropRecord> begun) {
        byDatabase.put(dbms, DatabaseDrops.of(done, begun));
        Map<String, String> saved = new LinkedHashMap<>();
        done.forEach(dropRecord -> saved.put(dropRecord.text(), DONE));
        begun.forEach(dropRecord -> saved.put(dropRecord.text(), BEGUN));
        settings.put(KIND, dbms, saved);
    }

    private DatabaseDrops entries(String dbms) {
        return byDatabase.getOrDefault(dbms, DatabaseDrops.NONE);
    }

    private record DatabaseDrops(List<DropRecord> done, List<DropRecord> begun, Map<String, List<DropRecord>> byTable) {
        static final DatabaseDrops NONE = of(List.of(), List.of());

        static DatabaseDrops of(List<DropRecord> done, List<DropRecord> begun) {
            Map<String, List<DropRecord>> byTable = new HashMap<>();
            done.forEach(dropRecord -> byTable.computeIfAbsent(dropRecord.table(), table -> new ArrayList<>())
                    .add(dropRecord));
            return new DatabaseDrops(List.copyOf(done), List.copyOf(begun), byTable);
        }
    }
}
