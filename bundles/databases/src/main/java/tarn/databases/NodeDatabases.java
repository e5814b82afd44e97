package tarn.databases;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Topology;
import tarn.api.load.Replication;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Settings;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.BatchId;
import tarn.api.store.CommitRecords;
import tarn.api.store.Damage;
import tarn.api.store.DamageSource;
import tarn.api.store.Database;
import tarn.api.store.Databases;
import tarn.api.store.Drop;
import tarn.api.store.MissingRows;
import tarn.api.store.Receipt;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.api.store.Segment;
import tarn.api.store.Store;
import tarn.api.store.Verification;
import tarn.api.store.Write;
import tarn.api.wiring.Switchboard;

/** Routes each call to the store of the database that it names. */
@Component(
        immediate = true,
        service = {Databases.class, CommitRecords.class, DamageSource.class, Commands.class})
public final class NodeDatabases implements Databases, CommitRecords, DamageSource, Commands {
    private final Connections connections;
    private final BuiltIns builtIns;
    private final DropLog dropLog;
    private final CommitAudits audits;
    private final Dropper dropper;
    private final HeldBatches held;
    private final Appender appender;
    private final ReceiptUpgrader upgrader;
    private final List<Command> commands;

    @Activate
    public NodeDatabases(
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference Topology topology,
            @Reference Ledger ledger,
            @Reference Replication replication,
            @Reference ErrorLog errors) {
        connections = new Connections(settings, home, switchboard);
        dropLog = new DropLog(settings);
        audits = new CommitAudits(home, dropLog, errors);
        dropper = new Dropper(dropLog, audits, topology);
        held = new HeldBatches(switchboard);
        ReceiptTables receipts = new ReceiptTables(connections, dropLog, topology);
        builtIns =
                new BuiltIns(Map.of(ReceiptTables.DATABASE, receipts, PolicyTable.DATABASE, new PolicyTable(ledger)));
        Partitions partitions = new Partitions(settings, this);
        appender = new Appender(held, partitions, dropper, audits, topology, errors);
        Runnable spreadDrops = () -> {
            if (switchboard.provides(Replication.class)) {
                replication.spreadDrops();
            }
        };
        Catalog catalog = new Catalog(this, builtIns, topology);
        commands = Stream.of(
                        new ConnectionCommands(connections, builtIns, catalog, dropper, partitions, spreadDrops)
                                .commands(),
                        new ListingCommands(this, builtIns, catalog, partitions).commands(),
                        new PartitionCommands(connections, catalog, partitions, dropper, spreadDrops).commands(),
                        new ReceiptCommands(receipts).commands())
                .flatMap(List::stream)
                .toList();
        upgrader = new ReceiptUpgrader(connections, switchboard);
    }

    @Deactivate
    public void close() {
        upgrader.close();
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<Database> connected() {
        return connections.all().stream().map(Connection::database).toList();
    }

    @Override
    public void ensure(String name) {
        builtIns.refuseChange(name);
        connections.ensure(name);
    }

    @Override
    public Set<String> tables(String database) {
        return builtIns.find(database).map(BuiltIn::tables).orElseGet(() -> ask(database, Store::tables));
    }

    @Override
    public Optional<Schema> schema(String database, String table) {
        Optional<BuiltIn> builtIn = builtIns.find(database);
        if (builtIn.isPresent()) {
            return builtIn.filter(shown -> shown.has(table)).map(BuiltIn::schema);
        }
        return ask(database, (store, in) -> store.schema(in, table));
    }

    @Override
    public ScanReport scan(String database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        Optional<BuiltIn> builtIn = builtIns.find(database);
        if (builtIn.isPresent()) {
            builtIn.get().scan(fragment, cancellation, sink);
            return ScanReport.NONE;
        }
        Connection connection = connection(database);
        audits.awaitWhole(connection, fragment.table());
        return connection
                .curtain()
                .scan(
                        sink,
                        out -> connection
                                .store()
                                .scan(connection.database(), held.visible(database, fragment), cancellation, out));
    }

    @Override
    public void together(String database, Runnable changes) {
        connection(database).curtain().behind(changes);
    }

    @Override
    public void scanStored(String database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        ask(database, (store, in) -> store.scan(in, fragment, cancellation, sink));
    }

    @Override
    public void write(String database, List<Write> writes) {
        appender.write(connection(database), writes);
    }

    @Override
    public void append(String database, List<Segment> segments) {
        appender.append(connection(database), segments);
    }

    @Override
    public Map<Integer, Long> holdings(String database, String table) {
        return dropper.holdings(connection(database), table);
    }

    @Override
    public long delete(String database, String table, Expr condition, List<Receipt> receipts) {
        Connection connection = connection(database);
        return connection.writing(() -> connection.store().delete(connection.database(), table, condition, receipts));
    }

    @Override
    public void dropTable(String database, String table) {
        dropper.drop(connection(database), List.of(table), null);
    }

    @Override
    public List<Drop> drops() {
        return dropLog.done();
    }

    @Override
    public List<Drop> drops(String database, String table) {
        return dropLog.done(database, table);
    }

    @Override
    public boolean apply(Drop drop) {
        if (dropLog.knows(drop)) {
            return false;
        }
        dropper.repeat(connections.find(drop.dbms()).orElse(null), drop);
        return true;
    }

    @Override
    public Optional<Receipt> receipt(String database, BatchId batch) {
        return ask(database, (store, in) -> store.receipt(in, batch));
    }

    @Override
    public List<Receipt> receiptsWithHash(String database, String table, String hash) {
        return ask(database, (store, in) -> store.receiptsWithHash(in, table, hash)).stream()
                .filter(receipt -> !dropLog.tookWithItsTable(database, receipt))
                .toList();
    }

    @Override
    public boolean awaitsReceipts(String database, String table) {
        return ask(database, (store, in) -> store.awaitsReceipts(in, table));
    }

    @Override
    public List<Receipt> receiptsAfter(String database, String table, int member, long rowId, int limit) {
        return ask(database, (store, in) -> store.receiptsAfter(in, table, member, rowId, limit));
    }

    @Override
    public List<Receipt.Change> changes(String database, long afterSequence, int limit) {
        return ask(database, (store, in) -> store.changes(in, afterSequence, limit));
    }

    @Override
    public long lastSequence(String database) {
        Connection connection = connection(database);
        try {
            return connection.store().lastSequence(connection.database());
        } catch (TarnException failure) {
            // This is how a store says that its server has gone back to an earlier state.
            connection.forgetAll();
            throw failure;
        }
    }

    @Override
    public long lastBatchId(String database, int member) {
        return ask(database, (store, in) -> store.lastBatchId(in, member));
    }

    @Override
    public Map<Integer, Long> lastRowIds(String database, String table) {
        return connection(database).lastRowIds(table);
    }

    @Override
    public String incarnation(String database) {
        return ask(database, Store::incarnation);
    }

    @Override
    public boolean backup(String database, Path file) {
        return ask(database, (store, in) -> store.backup(in, file));
    }

    @Override
    public Verification verify(String database, Cancellation cancellation) {
        Connection connection = connections.get(database);
        return connection.store().verify(connection.database(), cancellation);
    }

    @Override
    public List<Damage> damage(String database) {
        Connection connection = connections.get(database);
        return connection.store().damage(connection.database());
    }

    @Override
    public boolean scanReadable(String database, String table, Expr condition, List<Column> columns, BlockSink sink) {
        return ask(database, (store, in) -> store.scanReadable(in, table, condition, columns, sink));
    }

    /** Mending a whole file can change its receipts, so nothing writes meanwhile and the holdings are read anew. */
    @Override
    public List<Repair> repair(String database, RowSource source, boolean discard) {
        Connection connection = connections.get(database);
        Supplier<List<Repair>> work = () -> connection.store().repair(connection.database(), source, discard);
        if (damage(database).stream().noneMatch(damage -> damage.table().isEmpty())) {
            return connection.writing(work);
        }
        return connection.alone(() -> {
            try {
                return work.get();
            } finally {
                connection.forgetAll();
            }
        });
    }

    @Override
    public Optional<Path> directory(String database) {
        return audits.directory(connections.get(database));
    }

    @Override
    public List<MissingRows> missing(String database) {
        return audit(database).map(CommitAudit::missing).orElse(List.of());
    }

    @Override
    public boolean searching(String database) {
        return audit(database).filter(CommitAudit::searching).isPresent();
    }

    @Override
    public void awaitSearch(String database) {
        audit(database).ifPresent(CommitAudit::awaitSearch);
    }

    @Override
    public void endSearch(String database) {
        audit(database).ifPresent(CommitAudit::endSearch);
    }

    @Override
    public void repeatDrops(String database) {
        dropper.repeatLost(connection(database), searching(database));
    }

    @Override
    public void skip(String database, MissingRows rows) {
        audit(database).ifPresent(audit -> audit.log().skip(rows));
    }

    @Override
    public List<MissingRows> accept(String database) {
        return audit(database).map(CommitAudit::accept).orElse(List.of());
    }

    @Override
    public List<Damage> damageOf(String dbms) {
        return connections.find(dbms).flatMap(audits::of).stream()
                .flatMap(audit -> audit.lost().stream())
                .map(rows -> new Damage(
                        rows.table(),
                        "%s are missing and could not be restored. To go on without them, run: accept missing rows where dbms = %s"
                                .formatted(rows.describe(dbms), dbms)))
                .toList();
    }

    private Optional<CommitAudit> audit(String database) {
        return audits.of(connection(database));
    }

    private <T> T ask(String name, BiFunction<Store, Database, T> question) {
        Connection connection = connection(name);
        return question.apply(connection.store(), connection.database());
    }

    private Connection connection(String name) {
        builtIns.refuseChange(name);
        Connection connection = connections.get(name);
        dropper.finishBegun(connection);
        return connection;
    }
}
