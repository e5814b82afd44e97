package tarn.store.columnar.repair;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tarn.api.command.Cancellation;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.file.CatalogTable;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.DamageTolerantRead;
import tarn.store.columnar.file.PartTable;
import tarn.store.columnar.rollup.Rollup;
import tarn.store.columnar.table.ColumnarDatabase;
import tarn.store.columnar.table.ColumnarTable;
import tarn.store.columnar.table.TableState;

/** Reads a whole database from disk and verifies its checksums. Any damage is recorded in the database. */
public final class DatabaseVerifier {
    private final ColumnarDatabase database;
    private final ChunkFile file;
    private final Runnable checkpoint;

    /** The checkpoint runs between steps. It can sleep to throttle the work, or throw to cancel it. */
    public DatabaseVerifier(ColumnarDatabase database, Runnable checkpoint) {
        this.database = database;
        this.file = database.file();
        this.checkpoint = checkpoint;
    }

    /** Returns the row count of each table whose totals are trusted. */
    public Map<String, Long> run() {
        file.databaseFile().dropPageCaches();
        DamageTolerantRead.attempt(() -> CatalogTable.readTables(file));
        PartTable.readUnused(file);
        Map<String, Long> rows = new TreeMap<>();
        for (String name : List.copyOf(database.tableNames())) {
            ColumnarTable table = database.table(name);
            if (table != null) {
                checkChunkList(table);
                checkParts(table);
                if (table.state().totals().trusted()) {
                    rows.put(name, table.state().totals().rows());
                }
            }
        }
        checkpoint.run();
        DamageTolerantRead.attempt(() -> {
            database.receipts().verify(new Cancellation());
            return rows;
        });
        file.checkIntegrity();
        return rows;
    }

    /** Rereads the chunk list, which was loaded at the table's first use and may have been damaged on disk since. */
    private void checkChunkList(ColumnarTable table) {
        file.runExclusively(() -> {
            if (!table.equals(database.table(table.name()))) {
                return;
            }
            ChunkList stored = ChunkList.read(file, table.id());
            TableState state = table.state();
            if (!stored.intact()
                    || (state.listComplete()
                            && !(stored.totals().matches(stored.chunks())
                                    && stored.totals().matches(state.chunks())))) {
                file.recordFault("the list of chunks of table '" + table.name() + "' is wrong");
            }
        });
    }

    private void checkParts(ColumnarTable table) {
        try (ColumnarTable.TableSnapshot snapshot = table.snapshot()) {
            for (Chunk chunk : snapshot.state().chunks()) {
                checkpoint.run();
                table.parts().readAll(chunk, false, (number, bytes) -> {});
            }
            for (Rollup rollup : snapshot.state().rollupIndex().all()) {
                checkpoint.run();
                table.parts().readAll(rollup.summary(), true, (number, bytes) -> {});
            }
        }
    }
}
