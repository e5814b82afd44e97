package tarn.store.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.Receipt;
import tarn.api.store.Write;
import tarn.jdbc.Failures;
import tarn.jdbc.Receipts;
import tarn.jdbc.SqlDatabase;
import tarn.store.rows.sql.Engine;
import tarn.store.rows.sql.Table;
import tarn.store.rows.sql.Translator;

/** One database of ordinary tables. Each change is committed first and shown to scans afterwards, in one turn. */
final class RowDatabase {
    private final String name;
    private final Engine engine;
    private final SqlDatabase database;
    private final Receipts receipts;

    /** A scan shares its table's lock, since its SQL would be wrong once a column is widened or the table dropped. */
    private final Map<String, ReentrantReadWriteLock> locks = new ConcurrentHashMap<>();

    /** Null until first use, and after a failure that may have left the database other than it is remembered. */
    private volatile @Nullable Known known;

    /** The greatest sequence number that was seen committed. A server that shows a lower one has been restored. */
    private final AtomicLong sequence = new AtomicLong();

    private record Known(String incarnation, Map<String, Table> tables) {}

    RowDatabase(String name, Engine engine) {
        this.name = name;
        this.engine = engine;
        database = engine.database();
        receipts = new Receipts(database);
    }

    Engine engine() {
        return engine;
    }

    Receipts receipts() {
        known();
        return receipts;
    }

    String incarnation() {
        return known().incarnation;
    }

    Map<String, Table> tables() {
        return known().tables;
    }

    long lastSequence() {
        long expected = sequence.get();
        try {
            long found = receipts().lastSequence();
            checkNotRestored(found, expected);
            sequence.compareAndSet(expected, found);
            return found;
        } catch (TarnException failure) {
            throw doubting(failure);
        }
    }

    boolean addChecksums() {
        return receipts().addChecksums(session -> {
            for (Table table : Catalog.load(session).values()) {
                Catalog.guard(session, table);
            }
            engine.raiseVersion(session);
        });
    }

    /** Reads the bookkeeping from the database, and fails if some of it is damaged. */
    void verify(Cancellation cancellation) {
        database.exclusively(() -> database.read(Catalog::load));
        receipts().verify(cancellation);
    }

    void write(List<Write> writes) {
        List<Lock> held = new ArrayList<>();
        try {
            // Waiting for scans comes before the turn, so that other tables' writers do not wait too.
            lockWidened(writes, held);
            inTurn(() -> {
                lockWidened(writes, held);
                Map<String, Table> tables = tables();
                Map<String, Table> grown = new HashMap<>();
                AtomicLong reached = new AtomicLong(sequence.get());
                database.commit(session -> {
                    for (Write write : writes) {
                        Table before = grown.getOrDefault(write.table(), tables.get(write.table()));
                        Table after = grow(before, write);
                        if (!after.equals(before)) {
                            Catalog.grow(engine, session, before, after);
                            grown.put(after.name(), after);
                        }
                        engine.insert(session, after, write.rows(), write.partitioning());
                        if (!write.receipts().isEmpty()) {
                            long last = Receipts.store(session, write.receipts());
                            checkNotRestored(last - write.receipts().size(), reached.getAndSet(last));
                        }
                    }
                });
                tables.putAll(grown);
                sequence.set(reached.get());
            });
        } finally {
            held.forEach(Lock::unlock);
        }
    }

    ScanReport scan(Fragment fragment, Cancellation cancellation, BlockSink sink) {
        if (!tables().containsKey(fragment.table())) {
            return ScanReport.NONE;
        }
        Lock shared = lock(fragment.table()).readLock();
        Failures.takeTurn(shared, name);
        try {
            Table table = tables().get(fragment.table());
            return table == null ? ScanReport.NONE : new Scan(engine, table, fragment, cancellation).run(sink);
        } catch (TarnException failure) {
            throw doubting(failure);
        } finally {
            shared.unlock();
        }
    }

    long delete(String tableName, Expr condition, List<Receipt> updated) {
        SqlDatabase.Update record = session -> Receipts.store(session, updated);
        Table table = tables().get(tableName);
        if (table == null) {
            database.commit(record);
            return 0;
        }
        Translator translator = new Translator(engine.dialect(), table.schema());
        String sql = translator
                .sql(condition)
                .orElseThrow(() -> new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "Cannot delete from table '" + tableName
                                + "' by this condition. Compare its columns with constants of their own types."));
        return engine.delete(tableName, translator.finish(sql), record);
    }

    void dropTable(String table) {
        Lock sole = lock(table).writeLock();
        Failures.takeTurn(sole, name);
        try {
            inTurn(() -> {
                Map<String, Table> tables = tables();
                database.commit(session -> {
                    // A table that is not in the catalog is somebody else's.
                    if (tables.containsKey(table)) {
                        engine.dropTable(session, table);
                        Catalog.forget(session, table);
                    }
                    Receipts.dropTable(session, table);
                });
                tables.remove(table);
            });
        } finally {
            sole.unlock();
        }
        engine.giveSpaceBack();
    }

    private static Table grow(@Nullable Table before, Write write) {
        if (before == null) {
            return new Table(write.table(), write.schema());
        }
        return before.schema().equals(write.schema())
                ? before
                : new Table(write.table(), before.schema().merge(write.schema()));
    }

    private void lockWidened(List<Write> writes, List<Lock> held) {
        for (Write write : writes) {
            Table before = tables().get(write.table());
            List<Column> old = before == null ? List.of() : before.schema().columns();
            if (!old.equals(grow(before, write).schema().columns().subList(0, old.size()))) {
                Lock sole = lock(write.table()).writeLock();
                Failures.takeTurn(sole, name);
                held.add(sole);
            }
        }
    }

    private ReentrantReadWriteLock lock(String table) {
        return locks.computeIfAbsent(table, any -> new ReentrantReadWriteLock());
    }

    private void inTurn(Runnable change) {
        database.exclusively(() -> {
            try {
                change.run();
            } catch (TarnException failure) {
                throw doubting(failure);
            }
            return change;
        });
    }

    /** Fails once, so that the callers forget what they knew of the database. */
    private void checkNotRestored(long found, long expected) {
        if (found < expected) {
            sequence.set(0);
            known = null;
            throw new TarnException(
                    ErrorCode.BUSY,
                    "Database '" + name
                            + "' has gone back to an earlier state, and is being checked. Try again shortly.");
        }
    }

    /** A commit whose answer was lost may have happened, and a server that comes back may be a new one. */
    private TarnException doubting(TarnException failure) {
        if ((failure.code().passing() || engine.dialect().isServer()) && failure.getCause() instanceof SQLException) {
            known = null;
        }
        return failure;
    }

    private Known known() {
        Known current = known;
        return current != null ? current : database.exclusively(this::load);
    }

    private Known load() {
        Known current = known;
        if (current == null) {
            engine.prepare();
            current = new Known(receipts.incarnation(), database.read(Catalog::load));
            known = current;
        }
        return current;
    }
}
