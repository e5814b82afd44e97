package tarn.databases;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntSupplier;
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
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.DiskSpace;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Settings;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.replication.Replication;
import tarn.api.store.BatchId;
import tarn.api.store.ColumnRewrite;
import tarn.api.store.DamageReport;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.Receipt;
import tarn.api.store.RepairResult;
import tarn.api.store.RepairSource;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.Store;
import tarn.api.store.VerificationResult;
import tarn.api.store.Write;
import tarn.api.wiring.Switchboard;
import tarn.databases.builtin.BuiltInDatabase;
import tarn.databases.builtin.BuiltInDatabases;
import tarn.databases.builtin.LedgerDatabase;
import tarn.databases.builtin.ReceiptDatabase;
import tarn.databases.command.ConnectionCommands;
import tarn.databases.command.ListingCommands;
import tarn.databases.command.PartitionCommands;
import tarn.databases.command.ReceiptCommands;
import tarn.databases.command.TableResolver;
import tarn.databases.connection.CommitAuditRegistry;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.connection.DropLog;
import tarn.databases.health.LargeIntegerSearch;
import tarn.databases.receipt.ReceiptMaintenance;
import tarn.databases.retention.RowExpiry;
import tarn.databases.write.DropExecutor;
import tarn.databases.write.HeldBatches;
import tarn.databases.write.LargeIntegerGuard;
import tarn.databases.write.PartitionRules;
import tarn.databases.write.WriteCommitter;

/** The entry point to a node's databases. It routes each call to the store of the database that it names. */
@Component(
        immediate = true,
        service = {DatabaseCatalog.class, DatabaseRouter.class, Commands.class})
public final class DatabaseRouter implements DatabaseCatalog, Commands {
    private final ConnectionRegistry connections;
    private final BuiltInDatabases builtIns;
    private final DropLog dropLog;
    private final CommitAuditRegistry audits;
    private final DropExecutor dropExecutor;
    private final RowExpiry expiry;
    private final HeldBatches heldBatches;
    private final WriteCommitter committer;
    private final LargeIntegerGuard largeIntegers;
    private final ReceiptMaintenance receiptMaintenance;
    private final LargeIntegerSearch largeIntegerSearch;
    private final List<Command> commands;

    @Activate
    public DatabaseRouter(
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference NetworkTopology topology,
            @Reference Ledger ledger,
            @Reference Replication replication,
            @Reference ErrorLog errors,
            @Reference DiskSpace disk) {
        connections = new ConnectionRegistry(settings, home, switchboard);
        dropLog = new DropLog(settings);
        audits = new CommitAuditRegistry(home, dropLog, errors);
        dropExecutor = new DropExecutor(dropLog, audits, topology, disk);
        heldBatches = new HeldBatches(switchboard);
        ReceiptDatabase receipts = new ReceiptDatabase(connections, dropLog, topology);
        builtIns = new BuiltInDatabases(
                Map.of(ReceiptDatabase.DATABASE, receipts, LedgerDatabase.DATABASE, new LedgerDatabase(ledger)));
        PartitionRules partitionRules = new PartitionRules(settings, this);
        committer = new WriteCommitter(heldBatches, partitionRules, dropExecutor, audits, topology, errors, disk);
        largeIntegers = new LargeIntegerGuard(topology);
        Runnable propagateDrops = () -> {
            if (switchboard.provides(Replication.class)) {
                replication.propagateDrops();
            }
        };
        expiry = new RowExpiry(connections, dropExecutor, switchboard, propagateDrops);
        TableResolver resolver = new TableResolver(this, builtIns, topology, switchboard);
        commands = Stream.of(
                        new ConnectionCommands(
                                        connections, builtIns, resolver, dropExecutor, partitionRules, propagateDrops)
                                .commands(),
                        new ListingCommands(this, builtIns, resolver, partitionRules).commands(),
                        new PartitionCommands(resolver, partitionRules, expiry, errors).commands(),
                        new ReceiptCommands(receipts).commands())
                .flatMap(List::stream)
                .toList();
        receiptMaintenance = new ReceiptMaintenance(this, connections, switchboard);
        receiptMaintenance.start();
        largeIntegerSearch = new LargeIntegerSearch(connections, topology, ledger, switchboard);
    }

    @Deactivate
    public void close() {
        receiptMaintenance.close();
        largeIntegerSearch.close();
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<Database> connected() {
        return connections.all().stream().map(DatabaseConnection::database).toList();
    }

    @Override
    public void ensureConnected(String name) {
        builtIns.requireWritable(name);
        connections.ensureConnected(name);
    }

    @Override
    public Set<String> tables(String database) {
        return builtIns.find(database).map(BuiltInDatabase::tables).orElseGet(() -> callStore(database, Store::tables));
    }

    @Override
    public Optional<Schema> schema(String database, String table) {
        Optional<BuiltInDatabase> builtIn = builtIns.find(database);
        if (builtIn.isPresent()) {
            return builtIn.filter(found -> found.hasTable(table)).map(BuiltInDatabase::schema);
        }
        return callStore(database, (store, stored) -> store.schema(stored, table));
    }

    @Override
    public ScanReport scan(String database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        Optional<BuiltInDatabase> builtIn = builtIns.find(database);
        if (builtIn.isPresent()) {
            builtIn.get().scan(fragment, cancellation, sink);
            return ScanReport.NONE;
        }
        DatabaseConnection connection = connection(database);
        audits.awaitComplete(connection, fragment.table());
        largeIntegers.checkScan(connection, fragment, cancellation);
        return connection
                .scanBarrier()
                .scan(
                        sink,
                        out -> connection
                                .store()
                                .scan(
                                        connection.database(),
                                        heldBatches.restrictToVisible(database, fragment),
                                        cancellation,
                                        out));
    }

    @Override
    public void runAtomically(String database, Runnable changes) {
        connection(database).scanBarrier().runAtomically(changes);
    }

    @Override
    public void scanIncludingHeldBack(String database, Fragment fragment, Cancellation cancellation, BlockSink sink) {
        callStore(database, (store, stored) -> store.scan(stored, fragment, cancellation, sink));
    }

    @Override
    public void write(String database, List<Write> writes) {
        committer.write(connection(database), writes);
    }

    @Override
    public List<RowSegment> append(String database, List<RowSegment> segments, IntSupplier origin) {
        return committer.append(connection(database), segments, origin);
    }

    @Override
    public void edit(String database, String table, int origin, RowEdit edit) {
        committer.edit(connection(database), table, origin, edit);
    }

    @Override
    public long nextCounter(String database, String table, int origin) {
        return committer.changeLogs().of(connection(database), table).nextLoadCounter(origin);
    }

    @Override
    public Map<Integer, Long> highWaterMarks(String database, String table) {
        return dropExecutor.highWaterMarks(connection(database), table);
    }

    @Override
    public long delete(String database, String table, Expr condition, List<Receipt> receipts) {
        DatabaseConnection connection = connection(database);
        return connection.withSharedLock(
                () -> connection.store().delete(connection.database(), table, condition, receipts));
    }

    @Override
    public void dropTable(String database, String table) {
        dropExecutor.dropTables(connection(database), List.of(table));
    }

    @Override
    public List<DropRecord> drops() {
        return dropLog.done();
    }

    @Override
    public List<DropRecord> drops(String database, String table) {
        return dropLog.done(database, table);
    }

    @Override
    public boolean applyDrop(DropRecord drop) {
        if (dropLog.contains(drop)) {
            return false;
        }
        dropExecutor.applyReplicaDrop(connections.find(drop.dbms()).orElse(null), drop);
        return true;
    }

    @Override
    public void alter(String database, String table, ColumnRewrite rewrite, List<Receipt> receipts) {
        DatabaseConnection connection = connection(database);
        connection.runShared(() -> connection.store().alter(connection.database(), table, rewrite, receipts));
    }

    @Override
    public void replaceReceipts(String database, List<BatchId> removed, List<Receipt> stored) {
        DatabaseConnection connection = connection(database);
        connection.runShared(() -> connection.store().replaceReceipts(connection.database(), removed, stored));
    }

    @Override
    public Optional<Receipt> receipt(String database, BatchId batch) {
        return callStore(database, (store, stored) -> store.receipt(stored, batch));
    }

    @Override
    public List<Receipt> receiptsWithHash(String database, String table, String hash) {
        return callStore(database, (store, stored) -> store.receiptsWithHash(stored, table, hash)).stream()
                .filter(receipt -> !dropLog.isDroppedWithTable(database, receipt))
                .toList();
    }

    @Override
    public boolean awaitsReceipts(String database, String table) {
        return callStore(database, (store, stored) -> store.awaitsReceipts(stored, table));
    }

    @Override
    public List<Receipt> receiptsAfter(String database, String table, int member, long rowId, int limit) {
        return callStore(database, (store, stored) -> store.receiptsAfter(stored, table, member, rowId, limit));
    }

    @Override
    public List<Receipt.Change> changes(String database, long afterSequence, int limit) {
        return callStore(database, (store, stored) -> store.changes(stored, afterSequence, limit));
    }

    @Override
    public long lastSequence(String database) {
        DatabaseConnection connection = connection(database);
        try {
            return connection.store().lastSequence(connection.database());
        } catch (TarnException failure) {
            // A store reports with a failure here that its server was restored to an earlier state.
            connection.invalidateAll();
            throw failure;
        }
    }

    @Override
    public long lastBatchId(String database, int member) {
        return callStore(database, (store, stored) -> store.lastBatchId(stored, member));
    }

    @Override
    public Map<Integer, Long> lastRowIds(String database, String table) {
        return connection(database).lastRowIds(table);
    }

    @Override
    public String incarnation(String database) {
        return callStore(database, Store::incarnation);
    }

    @Override
    public boolean backup(String database, Path file) {
        return callStore(database, (store, stored) -> store.backup(stored, file));
    }

    @Override
    public VerificationResult verify(String database, Cancellation cancellation) {
        DatabaseConnection connection = connections.get(database);
        return connection.store().verify(connection.database(), cancellation);
    }

    @Override
    public List<DamageReport> damage(String database) {
        DatabaseConnection connection = connections.get(database);
        return connection.store().damage(connection.database());
    }

    @Override
    public boolean scanReadable(String database, String table, Expr condition, List<Column> columns, BlockSink sink) {
        return callStore(database, (store, stored) -> store.scanReadable(stored, table, condition, columns, sink));
    }

    /**
     * Repairing a whole file can change its receipts. Writes are blocked meanwhile, and the cached row ids are then
     * discarded.
     */
    @Override
    public List<RepairResult> repair(String database, RepairSource source, boolean discard) {
        DatabaseConnection connection = connections.get(database);
        Supplier<List<RepairResult>> work = () -> connection.store().repair(connection.database(), source, discard);
        if (damage(database).stream().noneMatch(report -> report.table().isEmpty())) {
            return connection.withSharedLock(work);
        }
        return connection.withExclusiveLock(() -> {
            try {
                return work.get();
            } finally {
                connection.invalidateAll();
            }
        });
    }

    public RowExpiry expiry() {
        return expiry;
    }

    ConnectionRegistry connections() {
        return connections;
    }

    WriteCommitter committer() {
        return committer;
    }

    CommitAuditRegistry audits() {
        return audits;
    }

    DropExecutor dropExecutor() {
        return dropExecutor;
    }

    private <T> T callStore(String name, BiFunction<Store, Database, T> call) {
        DatabaseConnection connection = connection(name);
        return call.apply(connection.store(), connection.database());
    }

    /** The connection of a stored database, with any interrupted drops finished. */
    DatabaseConnection connection(String name) {
        builtIns.requireWritable(name);
        DatabaseConnection connection = connections.get(name);
        dropExecutor.finishBegunDrops(connection);
        return connection;
    }
}
