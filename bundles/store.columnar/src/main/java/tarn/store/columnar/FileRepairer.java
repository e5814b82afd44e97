package tarn.store.columnar;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import tarn.api.store.Database;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.wiring.Switchboard;
import tarn.jdbc.DatabaseFile;
import tarn.store.columnar.file.Catalog;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkFormat;
import tarn.store.columnar.file.FileSwap;
import tarn.store.columnar.file.FirstPage;
import tarn.store.columnar.table.Damaged;
import tarn.store.columnar.table.FileSalvager;
import tarn.store.columnar.table.OpenDatabase;
import tarn.store.columnar.table.Verifier;

/** Mends a database: first its file as a whole, if that has a fault, and in a later call its tables' rows. */
final class FileRepairer {
    private final OpenDatabases databases;
    private final Switchboard switchboard;

    /** The files that a new first page did not help, so that each is copied only once. */
    private final Set<Database> beyondGrafting = ConcurrentHashMap.newKeySet();

    FileRepairer(OpenDatabases databases, Switchboard switchboard) {
        this.databases = databases;
        this.switchboard = switchboard;
    }

    List<Repair> repair(Database database, RowSource source, boolean discard) {
        OpenDatabase open = Damaged.unless(() -> databases.get(database)).orElse(null);
        if (open == null && !beyondGrafting.contains(database) && graftFirstPage(database)) {
            open = databases.get(database);
            open.file().noteFault("its first page was wrong");
        }
        if (open == null) {
            beyondGrafting.add(database);
            return discard || source.canRefill(database.name()) ? List.of(startAnew(database)) : List.of();
        }
        beyondGrafting.remove(database);
        return open.file().damage().isPresent() && !open.file().sqlite().inMemory()
                ? List.of(rebuild(database, open))
                : open.restoreRows(source, discard);
    }

    /** Returns whether the file's tables can be read with a new first page, which it then has. */
    private boolean graftFirstPage(Database database) {
        FileSwap swap = swap(database);
        Database draft = draft(database);
        try {
            DatabaseFile.destroy(draft);
            DatabaseFile.open(draft, ChunkFormat.CURRENT, switchboard).close();
            FirstPage.graft(swap.file(), swap.draft());
            boolean readable = Damaged.unless(
                            () -> using(draft, file -> !Catalog.tables(file).isEmpty()))
                    .orElse(false);
            if (readable) {
                databases.whileClosed(database, swap::commit);
            }
            return readable;
        } finally {
            DatabaseFile.destroy(draft);
        }
    }

    private Repair startAnew(Database database) {
        databases.whileClosed(database, swap(database)::setAside);
        databases.get(database);
        beyondGrafting.remove(database);
        return outcome(
                database,
                "could not be opened, and is set aside. An empty one has taken its place, and gets the rows that a replica or the archive holds.");
    }

    /** Queries go on meanwhile. Writes wait, or are told to try again. */
    private Repair rebuild(Database database, OpenDatabase open) {
        Database draft = draft(database);
        open.file().inTurn(() -> {
            try {
                DatabaseFile.destroy(draft);
                using(draft, file -> {
                    new FileSalvager(open, file).run();
                    return file;
                });
                open.file().supersede();
                databases.whileClosed(database, swap(database)::commit);
            } finally {
                DatabaseFile.destroy(draft);
            }
        });
        new Verifier(databases.get(database), () -> {}).run();
        return outcome(database, "is rebuilt from what could be read, and the damaged one is kept beside it.");
    }

    private <T> T using(Database draft, Function<ChunkFile, T> work) {
        DatabaseFile file = DatabaseFile.open(draft, ChunkFormat.CURRENT, switchboard);
        try {
            return work.apply(new ChunkFile(draft.name(), file));
        } finally {
            file.close();
        }
    }

    private static Repair outcome(Database database, String text) {
        return new Repair("", 0, 0, "The file of database '" + database.name() + "' " + text);
    }

    private static Database draft(Database database) {
        return new Database(
                database.name(), Map.of("file", swap(database).draft().toString()));
    }

    private static FileSwap swap(Database database) {
        return new FileSwap(Path.of(database.option("file").orElseThrow()));
    }
}
