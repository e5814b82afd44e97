package tarn.databases;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Settings;
import tarn.api.store.Drop;
import tarn.api.store.Holdings;
import tarn.api.store.Receipt;

/** The saved drops. Each is saved as begun before its rows go, so that one cut short by a crash can be finished. */
final class DropLog {
    private static final String KIND = "drops";
    private static final String BEGUN = "begun";
    private static final String DONE = "done";

    private final Settings settings;
    private final Map<String, Entries> byDatabase = new ConcurrentHashMap<>();

    DropLog(Settings settings) {
        this.settings = settings;
        settings.all(KIND).forEach((dbms, saved) -> {
            List<Drop> done = new ArrayList<>();
            List<Drop> begun = new ArrayList<>();
            saved.forEach((text, state) -> (state.equals(DONE) ? done : begun).add(Drop.parse(text)));
            byDatabase.put(dbms, Entries.of(done, begun));
        });
    }

    List<Drop> done() {
        return byDatabase.values().stream()
                .flatMap(entries -> entries.done().stream())
                .toList();
    }

    List<Drop> done(String dbms, String table) {
        return entries(dbms).byTable().getOrDefault(table, List.of());
    }

    List<Drop> begun(String dbms) {
        return entries(dbms).begun();
    }

    boolean knows(Drop drop) {
        return done(drop.dbms(), drop.table()).stream().anyMatch(known -> known.includes(drop))
                || begun(drop.dbms()).contains(drop);
    }

    /** The rows that went when a table was dropped whole. */
    Map<Integer, Long> frontier(String dbms, String table) {
        Map<Integer, Long> frontier = Map.of();
        for (Drop drop : done(dbms, table)) {
            if (drop.range() == null) {
                frontier = Holdings.max(frontier, drop.frontier());
            }
        }
        return frontier;
    }

    /** Whether a receipt outlived its table, which had newer rows by the time that a replica's drop arrived. */
    boolean tookWithItsTable(String dbms, Receipt receipt) {
        return receipt.lastRowId()
                <= frontier(dbms, receipt.table()).getOrDefault(receipt.batch().member(), 0L);
    }

    synchronized void begin(String dbms, List<Drop> drops) {
        List<Drop> begun = new ArrayList<>(begun(dbms));
        drops.stream().filter(drop -> !begun.contains(drop)).forEach(begun::add);
        replace(dbms, entries(dbms).done(), begun);
    }

    /** Ends drops that were begun: those that went through are kept, and the rest forgotten. */
    synchronized void end(String dbms, List<Drop> drops, List<Drop> succeeded) {
        List<Drop> done = new ArrayList<>(entries(dbms).done());
        for (Drop drop : succeeded) {
            done.removeIf(drop::includes);
            done.add(drop);
        }
        List<Drop> begun = new ArrayList<>(begun(dbms));
        begun.removeAll(drops);
        replace(dbms, done, begun);
    }

    /** Memory changes first: even if the disk is full, this run must not hand out the dropped row ids again. */
    private void replace(String dbms, List<Drop> done, List<Drop> begun) {
        byDatabase.put(dbms, Entries.of(done, begun));
        Map<String, String> saved = new LinkedHashMap<>();
        done.forEach(drop -> saved.put(drop.text(), DONE));
        begun.forEach(drop -> saved.put(drop.text(), BEGUN));
        settings.put(KIND, dbms, saved);
    }

    private Entries entries(String dbms) {
        return byDatabase.getOrDefault(dbms, Entries.NONE);
    }

    private record Entries(List<Drop> done, List<Drop> begun, Map<String, List<Drop>> byTable) {
        static final Entries NONE = of(List.of(), List.of());

        static Entries of(List<Drop> done, List<Drop> begun) {
            Map<String, List<Drop>> byTable = new HashMap<>();
            done.forEach(drop -> byTable.computeIfAbsent(drop.table(), table -> new ArrayList<>())
                    .add(drop));
            return new Entries(List.copyOf(done), List.copyOf(begun), byTable);
        }
    }
}
