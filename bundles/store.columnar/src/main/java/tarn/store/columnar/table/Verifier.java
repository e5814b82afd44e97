package tarn.store.columnar.table;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tarn.api.command.Cancellation;
import tarn.jdbc.IntegrityCheck;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.Rollup;
import tarn.store.columnar.file.Catalog;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.Parts;

/** Reads a whole database from disk, so that its damage becomes known. */
public final class Verifier {
    private final OpenDatabase database;
    private final ChunkFile file;
    private final Runnable pause;

    /** The pause is run between pieces of the work, and may end it by throwing. */
    public Verifier(OpenDatabase database, Runnable pause) {
        this.database = database;
        this.file = database.file();
        this.pause = pause;
    }

    /** Returns the rows of each table that can be counted. */
    public Map<String, Long> run() {
        file.sqlite().forgetPages();
        Damaged.unless(() -> Catalog.tables(file));
        Parts.unused(file);
        Map<String, Long> rows = new TreeMap<>();
        for (String name : List.copyOf(database.tableNames())) {
            Table table = database.table(name);
            if (table != null) {
                checkList(table);
                checkParts(table);
                if (table.state().tally().trusted()) {
                    rows.put(name, table.state().tally().rows());
                }
            }
        }
        pause.run();
        Damaged.unless(() -> {
            database.receipts().verify(new Cancellation());
            return rows;
        });
        checkTrees(file);
        return rows;
    }

    static void checkTrees(ChunkFile file) {
        IntegrityCheck.run(file.sqlite()).ifPresent(file::noteFault);
    }

    /** The list was read when the table was first used, and the file may have changed since. */
    private void checkList(Table table) {
        file.inTurn(() -> {
            if (!table.equals(database.table(table.name()))) {
                return;
            }
            ChunkList stored = ChunkList.read(file, table.id());
            TableState state = table.state();
            if (!stored.sound()
                    || (state.listWhole()
                            && !(stored.tally().matches(stored.chunks())
                                    && stored.tally().matches(state.chunks())))) {
                file.noteFault("the list of chunks of table '" + table.name() + "' is wrong");
            }
        });
    }

    private void checkParts(Table table) {
        try (Table.Snapshot snapshot = table.snapshot()) {
            for (Chunk chunk : snapshot.state().chunks()) {
                pause.run();
                table.parts().readAll(chunk, false, (number, bytes) -> {});
            }
            for (Rollup rollup : snapshot.state().rollups().all()) {
                pause.run();
                table.parts().readAll(rollup.summary(), true, (number, bytes) -> {});
            }
        }
    }
}
