package tarn.store.rows;

import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.node.Settings;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.DamageReport;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.Store;
import tarn.api.store.VerificationResult;
import tarn.api.store.Write;
import tarn.api.wiring.Switchboard;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.ReceiptTableStore;
import tarn.jdbc.SqliteDatabase;
import tarn.jdbc.SqliteIntegrityCheck;
import tarn.store.rows.postgres.PostgresEngine;
import tarn.store.rows.sql.RowStoreEngine;
import tarn.store.rows.sqlite.SqliteEngine;

/** The store of ordinary typed tables, which other tools can read, in PostgreSQL or SQLite. */
@Component(immediate = true, service = Store.class)
public final class RowStore extends ReceiptTableStore {
    private static final String SETTINGS_KIND = "postgres";

    private final Switchboard switchboard;
    private final Settings settings;
    private final Map<Database, RowDatabase> openDatabases = new ConcurrentHashMap<>();

    @Activate
    public RowStore(@Reference Switchboard switchboard, @Reference Settings settings) {
        this.switchboard = switchboard;
        this.settings = settings;
    }

    /** Closes every connection. In-memory databases are kept for this bundle's replacement. */
    @Deactivate
    public void deactivate() {
        openDatabases.values().forEach(database -> database.engine().database().close());
        openDatabases.clear();
    }

    @Override
    public String layout() {
        return "rows";
    }

    @Override
    public void open(Database database) {
        RowDatabase opened = openDatabase(database);
        try {
            opened.tables();
            opened.deletions().finish();
        } catch (TarnException failure) {
            openDatabases.remove(database);
            opened.engine().database().close();
            throw failure;
        }
    }

    @Override
    public void close(Database database) {
        RowDatabase existing = openDatabases.remove(database);
        if (existing != null) {
            existing.engine().database().close();
        }
        if (!isPostgres(database)) {
            SqliteDatabase.release(database, switchboard);
        }
    }

    @Override
    public void drop(Database database) {
        if (isPostgres(database)) {
            // The database may also hold other programs' tables, so Tarn's are dropped one by one.
            tables(database).forEach(table -> dropTable(database, table));
            close(database);
            new PostgresEngine(database, nodeNumber()).destroy();
        } else {
            close(database);
            SqliteDatabase.destroy(database);
        }
    }

    @Override
    public Set<String> tables(Database database) {
        return Collections.unmodifiableSet(openDatabase(database).tables().keySet());
    }

    @Override
    public Optional<Schema> schema(Database database, String table) {
        return openDatabase(database).schema(table);
    }

    @Override
    public void write(Database database, List<Write> writes) {
        openDatabase(database).deletions().write(writes);
    }

    @Override
    public ScanReport scan(Database database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        RowDatabase open = openDatabase(database);
        return open.deletions().scan(fragment, sink, (own, ownSink) -> open.scan(own, cancellation, ownSink));
    }

    @Override
    public long delete(Database database, String table, Expr condition, List<Receipt> receipts) {
        return openDatabase(database).delete(table, condition, receipts);
    }

    @Override
    public void alter(Database database, String table, ColumnRewrite rewrite, List<Receipt> receipts) {
        openDatabase(database).alter(table, rewrite, receipts);
    }

    @Override
    public void dropTable(Database database, String table) {
        openDatabase(database).dropTable(table);
    }

    @Override
    public String incarnation(Database database) {
        return openDatabase(database).incarnation();
    }

    @Override
    public long lastSequence(Database database) {
        return openDatabase(database).lastSequence();
    }

    @Override
    public boolean addChecksums(Database database) {
        return openDatabase(database).addChecksums();
    }

    @Override
    public void reclaimSpace(Database database) {
        RowDatabase open = openDatabase(database);
        open.reclaimSpace();
        open.deletions().finish();
    }

    @Override
    public boolean backup(Database database, Path file) {
        return openDatabase(database).engine().backup(file);
    }

    @Override
    public VerificationResult verify(Database database, Cancellation cancellation) {
        VerificationResult scanned = super.verify(database, cancellation);
        List<DamageReport> damage = new ArrayList<>(scanned.damage());
        try {
            openDatabase(database).verify(cancellation);
        } catch (TarnException failure) {
            cancellation.check();
            damage.add(new DamageReport("", failure.getMessage()));
        }
        if (openDatabase(database).engine().database() instanceof SqliteDatabase file) {
            SqliteIntegrityCheck.run(file)
                    .ifPresent(fault -> damage.add(new DamageReport(
                            "",
                            "The file of database '%s' is damaged: %s. Restore it from a backup, or move it away while the node is stopped so that a replica refills it."
                                    .formatted(database.name(), fault))));
        }
        return new VerificationResult(scanned.rows(), damage);
    }

    @Override
    protected ReceiptTable receipts(Database database) {
        return openDatabase(database).receipts();
    }

    private RowDatabase openDatabase(Database database) {
        RowDatabase existing = openDatabases.get(database);
        return existing != null
                ? existing
                : openDatabases.computeIfAbsent(
                        database,
                        key -> new RowDatabase(
                                key.name(),
                                isPostgres(key)
                                        ? new PostgresEngine(key, nodeNumber())
                                        : new SqliteEngine(
                                                SqliteDatabase.open(key, RowStoreEngine.FORMAT, switchboard))));
    }

    /**
     * The number with which this node claims a PostgreSQL database. It is saved, because a server can keep a node's
     * connections for hours after the node lost power. A copied home picks a new number.
     */
    private synchronized int nodeNumber() {
        Optional<String> saved = settings.find(SETTINGS_KIND, "node")
                .filter(values -> values.getOrDefault(Settings.COPY_ID, "").equals(settings.copyId()))
                .map(values -> values.get("number"));
        if (saved.isPresent()) {
            return Integer.parseInt(saved.get());
        }
        int number = new SecureRandom().nextInt(1, Integer.MAX_VALUE);
        settings.put(
                SETTINGS_KIND, "node", Map.of("number", Integer.toString(number), Settings.COPY_ID, settings.copyId()));
        return number;
    }

    private static boolean isPostgres(Database database) {
        return "psql".equals(database.options().get("type"));
    }
}
