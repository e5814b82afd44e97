package tarn.store.columnar.repair;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import tarn.api.store.DamageReport;
import tarn.api.store.Database;
import tarn.api.store.RepairResult;
import tarn.api.store.RepairSource;
import tarn.api.wiring.Switchboard;
import tarn.jdbc.SqliteDatabase;
import tarn.store.columnar.file.CatalogTable;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkFileFormat;
import tarn.store.columnar.file.DamageTolerantRead;
import tarn.store.columnar.file.DatabaseFileSwap;
import tarn.store.columnar.file.SqliteFirstPage;
import tarn.store.columnar.table.ColumnarDatabase;
import tarn.store.columnar.table.OpenDatabaseRegistry;

/**
 * Repairs a database. If its file has a structural fault, one call rebuilds the file and a later call restores the
 * rows.
 */
public final class DatabaseRepairer {
    private final OpenDatabaseRegistry databases;
    private final Switchboard switchboard;

    /** Databases that a new first page did not help, remembered so that each file is copied only once. */
    private final Set<Database> firstPageRepairFailed = ConcurrentHashMap.newKeySet();

    public DatabaseRepairer(OpenDatabaseRegistry databases, Switchboard switchboard) {
        this.databases = databases;
        this.switchboard = switchboard;
    }

    public List<RepairResult> repair(Database database, RepairSource source, boolean discard) {
        ColumnarDatabase open =
                DamageTolerantRead.attempt(() -> databases.get(database)).orElse(null);
        if (open == null && !firstPageRepairFailed.contains(database) && replaceFirstPage(database)) {
            open = databases.get(database);
            open.file().recordFault("its first page was wrong");
        }
        if (open == null) {
            firstPageRepairFailed.add(database);
            return discard || source.canRefill(database.name()) ? List.of(replaceWithEmpty(database)) : List.of();
        }
        firstPageRepairFailed.remove(database);
        return open.file().damage().isPresent() && !open.file().databaseFile().inMemory()
                ? List.of(rebuild(database, open))
                : restoreTables(open, source, discard);
    }

    /** Restores lost receipts and damaged rows. It stops if the file turns out to need rebuilding first. */
    private static List<RepairResult> restoreTables(ColumnarDatabase database, RepairSource source, boolean discard) {
        List<RepairResult> repairs = new ArrayList<>();
        // One repair of a database at a time.
        synchronized (database) {
            List<DamageReport> damage = database.damage();
            database.checkIntegrityIfNew(damage);
            for (String name :
                    damage.stream().map(DamageReport::table).distinct().toList()) {
                if (database.file().damage().isEmpty()) {
                    database.rebuildSummaries(name);
                    database.withRewriteLock(
                                    name, table -> database.lostReceipts().restore(table, source))
                            .flatMap(repair -> repair)
                            .ifPresent(repairs::add);
                    database.withRewriteLock(name, table -> new ChunkRestorer(database, table, source, discard).run())
                            .ifPresent(repairs::addAll);
                }
            }
        }
        return repairs;
    }

    /** Replaces the file's first page if that makes its tables readable, and returns whether it did. */
    private boolean replaceFirstPage(Database database) {
        DatabaseFileSwap swap = fileSwap(database);
        Database temporary = temporaryDatabase(database);
        try {
            SqliteDatabase.destroy(temporary);
            SqliteDatabase.open(temporary, ChunkFileFormat.CURRENT, switchboard).close();
            SqliteFirstPage.copyWithNewFirstPage(swap.file(), swap.temporaryFile());
            boolean readable = DamageTolerantRead.attempt(() -> withChunkFile(
                            temporary, file -> !CatalogTable.readTables(file).isEmpty()))
                    .orElse(false);
            if (readable) {
                databases.whileClosed(database, swap::commit);
            }
            return readable;
        } finally {
            SqliteDatabase.destroy(temporary);
        }
    }

    private RepairResult replaceWithEmpty(Database database) {
        databases.whileClosed(database, fileSwap(database)::quarantine);
        databases.get(database);
        firstPageRepairFailed.remove(database);
        return fileRepair(
                database,
                "could not be opened, and is set aside. An empty one has taken its place, and gets the rows that a replica or the archive holds.");
    }

    /** Queries continue during the rebuild. Writes wait, or are told to retry. */
    private RepairResult rebuild(Database database, ColumnarDatabase open) {
        Database temporary = temporaryDatabase(database);
        open.file().runExclusively(() -> {
            try {
                SqliteDatabase.destroy(temporary);
                withChunkFile(temporary, file -> {
                    new FileSalvager(open, file).run();
                    return file;
                });
                open.file().markSuperseded();
                databases.whileClosed(database, fileSwap(database)::commit);
            } finally {
                SqliteDatabase.destroy(temporary);
            }
        });
        new DatabaseVerifier(databases.get(database), () -> {}).run();
        return fileRepair(database, "is rebuilt from what could be read, and the damaged one is kept beside it.");
    }

    private <T> T withChunkFile(Database temporary, Function<ChunkFile, T> work) {
        SqliteDatabase file = SqliteDatabase.open(temporary, ChunkFileFormat.CURRENT, switchboard);
        try {
            return work.apply(new ChunkFile(temporary.name(), file));
        } finally {
            file.close();
        }
    }

    private static RepairResult fileRepair(Database database, String text) {
        return new RepairResult("", 0, 0, "The file of database '" + database.name() + "' " + text);
    }

    private static Database temporaryDatabase(Database database) {
        return new Database(
                database.name(),
                Map.of("file", fileSwap(database).temporaryFile().toString()));
    }

    private static DatabaseFileSwap fileSwap(Database database) {
        return new DatabaseFileSwap(Path.of(database.option("file").orElseThrow()));
    }
}
