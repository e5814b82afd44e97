package tarn.store.columnar;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Database;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.wiring.Switchboard;
import tarn.jdbc.DatabaseFile;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkFormat;
import tarn.store.columnar.file.FileSwap;
import tarn.store.columnar.table.FileSalvager;
import tarn.store.columnar.table.OpenDatabase;
import tarn.store.columnar.table.Verifier;

/** Mends a database: first its file as a whole, if that has a fault, and in a later call its tables' rows. */
record FileRepairer(OpenDatabases databases, Switchboard switchboard) {
    List<Repair> repair(Database database, RowSource source, boolean discard) {
        OpenDatabase open;
        try {
            open = databases.get(database);
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DAMAGED) {
                throw failure;
            }
            return discard || source.canRefill(database.name()) ? List.of(startAnew(database)) : List.of();
        }
        return open.file().damage().isPresent() && !open.file().sqlite().inMemory()
                ? List.of(rebuild(database, open))
                : open.restoreRows(source, discard);
    }

    private Repair startAnew(Database database) {
        Path aside = databases.whileClosed(database, () -> swap(database).setAside());
        databases.get(database);
        return new Repair(
                "",
                0,
                0,
                "The file of database '%s' could not be opened, and is set aside as %s. An empty one has taken its place, and gets the rows that a replica or the archive holds."
                        .formatted(database.name(), aside.getFileName()));
    }

    /** Queries go on meanwhile. Writes wait, or are told to try again. */
    private Repair rebuild(Database database, OpenDatabase open) {
        FileSwap swap = swap(database);
        Database draft =
                new Database(database.name(), Map.of("file", swap.draft().toString()));
        return open.file().exclusively(() -> {
            boolean allReceipts;
            try {
                DatabaseFile.destroy(draft);
                DatabaseFile file = DatabaseFile.open(draft, ChunkFormat.CURRENT, switchboard);
                try {
                    allReceipts = new FileSalvager(open, new ChunkFile(database.name(), file)).run();
                } finally {
                    file.close();
                }
                open.file().supersede();
                databases.whileClosed(database, () -> {
                    swap.commit();
                    return swap;
                });
            } finally {
                DatabaseFile.destroy(draft);
            }
            new Verifier(databases.get(database), () -> {}).run();
            return new Repair(
                    "",
                    0,
                    0,
                    "The file of database '%s' is rebuilt from what could be read, and the damaged one is kept beside it.%s"
                            .formatted(
                                    database.name(),
                                    allReceipts
                                            ? ""
                                            : " Some receipts are lost, so their files would load again if they were sent again."));
        });
    }

    private static FileSwap swap(Database database) {
        return new FileSwap(Path.of(database.option("file").orElseThrow()));
    }
}
