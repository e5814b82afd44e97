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
import tarn.api.store.Damage;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.Store;
import tarn.api.store.Verification;
import tarn.api.store.Write;
import tarn.api.wiring.Switchboard;
import tarn.jdbc.DatabaseFile;
import tarn.jdbc.IntegrityCheck;
import tarn.jdbc.ReceiptStore;
import tarn.jdbc.Receipts;
import tarn.store.rows.postgres.Postgres;
import tarn.store.rows.sql.Engine;
import tarn.store.rows.sql.Table;
import tarn.store.rows.sqlite.Sqlite;

/** The store of ordinary typed tables, which other tools can read, in PostgreSQL or SQLite. */
@Component(immediate = true, service = Store.class)
public final class RowStore extends ReceiptStore {
    private static final String SETTINGS_KIND = "postgres";

    private final Switchboard switchboard;
    private final Settings settings;
    private final Map<Database, RowDatabase> open = new ConcurrentHashMap<>();

    @Activate
    public RowStore(@Reference Switchboard switchboard, @Reference Settings settings) {
        this.switchboard = switchboard;
        this.settings = settings;
    }

    /** Closes every connection. Databases in memory stay, for this bundle's replacement. */
    @Deactivate
    public void deactivate() {
        open.values().forEach(database -> database.engine().database().close());
        open.clear();
    }

    @Override
    public String layout() {
        return "rows";
    }

    @Override
    public void open(Database database) {
        RowDatabase opened = get(database);
        try {
            opened.tables();
        } catch (TarnException failure) {
            open.remove(database);
            opened.engine().database().close();
            throw failure;
        }
    }

    @Override
    public void close(Database database) {
        RowDatabase known = open.remove(database);
        if (known != null) {
            known.engine().database().close();
        }
        if (!isServer(database)) {
            DatabaseFile.release(database, switchboard);
        }
    }

    @Override
    public void drop(Database database) {
        if (isServer(database)) {
            // Its other tables may be somebody else's, so Tarn's own go one by one.
            tables(database).forEach(table -> dropTable(database, table));
            close(database);
            new Postgres(database, nodeNumber()).destroy();
        } else {
            close(database);
            DatabaseFile.destroy(database);
        }
    }

    @Override
    public Set<String> tables(Database database) {
        return Collections.unmodifiableSet(get(database).tables().keySet());
    }

    @Override
    public Optional<Schema> schema(Database database, String table) {
        return Optional.ofNullable(get(database).tables().get(table)).map(Table::schema);
    }

    @Override
    public void write(Database database, List<Write> writes) {
        get(database).write(writes);
    }

    @Override
    public ScanReport scan(Database database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        return get(database).scan(fragment, cancellation, sink);
    }

    @Override
    public long delete(Database database, String table, Expr condition, List<Receipt> receipts) {
        return get(database).delete(table, condition, receipts);
    }

    @Override
    public void dropTable(Database database, String table) {
        get(database).dropTable(table);
    }

    @Override
    public String incarnation(Database database) {
        return get(database).incarnation();
    }

    @Override
    public long lastSequence(Database database) {
        return get(database).lastSequence();
    }

    @Override
    public boolean addChecksums(Database database) {
        return get(database).addChecksums();
    }

    @Override
    public boolean backup(Database database, Path file) {
        return get(database).engine().backup(file);
    }

    @Override
    public Verification verify(Database database, Cancellation cancellation) {
        Verification read = super.verify(database, cancellation);
        List<Damage> damage = new ArrayList<>(read.damage());
        try {
            get(database).verify(cancellation);
        } catch (TarnException failure) {
            cancellation.check();
            damage.add(new Damage("", failure.getMessage()));
        }
        if (get(database).engine().database() instanceof DatabaseFile file) {
            IntegrityCheck.run(file)
                    .ifPresent(fault -> damage.add(new Damage(
                            "",
                            "The file of database '%s' is damaged: %s. Restore it from a backup, or move it away while the node is stopped so that a replica refills it."
                                    .formatted(database.name(), fault))));
        }
        return new Verification(read.rows(), damage);
    }

    @Override
    protected Receipts receipts(Database database) {
        return get(database).receipts();
    }

    private RowDatabase get(Database database) {
        RowDatabase known = open.get(database);
        return known != null
                ? known
                : open.computeIfAbsent(
                        database,
                        key -> new RowDatabase(
                                key.name(),
                                isServer(key)
                                        ? new Postgres(key, nodeNumber())
                                        : new Sqlite(DatabaseFile.open(key, Engine.FORMAT, switchboard))));
    }

    /** It is saved, since a server can hold a node's connections for hours after that node lost power. A copied home draws its own. */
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

    private static boolean isServer(Database database) {
        return "psql".equals(database.options().get("type"));
    }
}
