package tarn.ha.state;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.MissingRows;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationPayload;

/**
 * This node's side of replication: reports its high-water marks, reads payloads from its databases, and applies
 * payloads to them.
 */
public final class LocalReplica {
    private static final int MAX_PAYLOAD_RECEIPTS = 1_000;
    private static final long MAX_PAYLOAD_ROWS = 100_000;

    private final DatabaseCatalog databases;
    private final CommitRecords records;
    private final NetworkTopology topology;
    private final ReplicationSettings settings;
    private final DuplicateBatchResolver duplicates;
    private final PropertyReconciler properties;
    private final Map<String, Object> appendLocks = new ConcurrentHashMap<>();

    /** By table, the segments that are stored locally but still being pushed. */
    private final Map<ReplicatedTable, List<RowSegment>> inFlight = new ConcurrentHashMap<>();

    /** When each table was dropped because a replica reported the drop. An entry stays until the ledger is updated. */
    private final Map<ReplicatedTable, Long> droppedAtNanos = new ConcurrentHashMap<>();

    public LocalReplica(
            DatabaseCatalog databases, CommitRecords records, NetworkTopology topology, ReplicationSettings settings) {
        this.databases = databases;
        this.records = records;
        this.topology = topology;
        this.settings = settings;
        this.duplicates = new DuplicateBatchResolver(databases);
        this.properties = new PropertyReconciler(databases, topology);
    }

    /**
     * In-memory databases are not replicated: their row ids restart with the node, so they would collide with earlier
     * rows.
     */
    private List<Database> replicatedDatabases() {
        return databases.connected().stream()
                .filter(database -> database.option("memory").isEmpty())
                .toList();
    }

    public boolean isReplicated(String dbms) {
        return replicatedDatabases().stream()
                .anyMatch(database -> database.name().equals(dbms));
    }

    public List<DropRecord> drops() {
        return databases.drops();
    }

    public void applyDrops(List<DropRecord> drops) {
        for (DropRecord drop : drops) {
            if (databases.applyDrop(drop) && drop.range() == null) {
                droppedAtNanos.put(new ReplicatedTable(drop.dbms(), drop.table()), System.nanoTime());
            }
        }
    }

    /**
     * Withdraws from the ledger the tables that a replica's drop removed, once a later status shows that they were not
     * recreated.
     */
    void withdrawDropped(long askedNanos, ReplicaStatus remote) {
        droppedAtNanos.forEach((table, droppedAt) -> {
            if (askedNanos - droppedAt > 0
                    && !remote.unavailable().contains(table.dbms())
                    && droppedAtNanos.remove(table, droppedAt)) {
                synchronized (appendLock(table.dbms())) {
                    if (!hasTable(table)
                            && !remote.highWaterMarks().containsKey(table)
                            && !topology.clustersOf(table.dbms(), table.table()).isEmpty()) {
                        topology.withdrawTable(table.dbms(), table.table());
                    }
                }
            }
        });
    }

    /** This node's high-water marks of a table. If the database is not connected, only dropped rows count as held. */
    public Map<Integer, Long> highWaterMarks(ReplicatedTable table) {
        try {
            return databases.highWaterMarks(table.dbms(), table.table());
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DATABASE_NOT_CONNECTED) {
                throw failure;
            }
            return tableDrops(table.dbms(), Set.of(table.table())).stream()
                    .map(DropRecord::frontier)
                    .reduce(Map.of(), HighWaterMarks::max);
        }
    }

    public long lastRowId(ReplicatedTable table, int member) {
        return highWaterMarks(table).getOrDefault(member, 0L);
    }

    /** How many rows of the given high-water marks this node lacks; all of them if its store is unavailable. */
    public long missingRows(ReplicatedTable table, Map<Integer, Long> others) {
        try {
            return HighWaterMarks.missingRows(highWaterMarks(table), others);
        } catch (TarnException unavailable) {
            return HighWaterMarks.missingRows(Map.of(), others);
        }
    }

    public ReplicaStatus status() {
        return status(true, true, List.of());
    }

    /**
     * This node's status. A commit that is still being pushed is left out: it has not been acknowledged, and a replica
     * that counted it would stay behind forever if this node died first.
     */
    public ReplicaStatus status(boolean pushing, boolean reachesCaller, List<DropRecord> drops) {
        Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks = new HashMap<>();
        Map<String, String> storeTypes = new HashMap<>();
        Set<String> unavailable = new HashSet<>();
        Map<ReplicatedTable, Map<Integer, Long>> lost = new HashMap<>();
        Map<ReplicatedTable, String> timeColumns = new HashMap<>();
        for (Database database : replicatedDatabases()) {
            storeTypes.put(
                    database.name(),
                    database.options().get("type") + ", " + database.options().get("layout"));
            try {
                // Read before the high-water marks, so that rows restored meanwhile appear in one or the other.
                for (MissingRows rows : records.missing(database.name())) {
                    lost.merge(
                            new ReplicatedTable(database.name(), rows.table()),
                            Map.of(rows.origin(), rows.upTo()),
                            HighWaterMarks::max);
                }
                for (String name : databases.tables(database.name())) {
                    ReplicatedTable table = new ReplicatedTable(database.name(), name);
                    highWaterMarks.put(table, acknowledgedMarks(table));
                    databases
                            .schema(database.name(), name)
                            .flatMap(schema -> schema.properties().birthTimeColumn())
                            .ifPresent(column -> timeColumns.put(table, column));
                }
            } catch (TarnException failure) {
                unavailable.add(database.name());
            }
        }
        highWaterMarks.values().removeIf(Map::isEmpty);
        return new ReplicaStatus(
                highWaterMarks,
                storeTypes,
                unavailable,
                drops,
                pushing,
                settings.isConsuming(),
                settings.sinceMicros(),
                reachesCaller,
                lost,
                timeColumns);
    }

    private Map<Integer, Long> acknowledgedMarks(ReplicatedTable table) {
        Map<Integer, Long> highWaterMarks = highWaterMarks(table);
        List<RowSegment> pending = inFlight.get(table);
        if (pending == null) {
            return highWaterMarks;
        }
        Map<Integer, Long> acknowledged = new HashMap<>(highWaterMarks);
        pending.forEach(pendingSegment -> acknowledged.computeIfPresent(
                pendingSegment.member(), (id, rowId) -> Math.min(rowId, pendingSegment.after())));
        return acknowledged;
    }

    /**
     * Stores this member's new segments. The status omits them until {@link #endCommit}, which must follow even on
     * failure.
     */
    public void beginCommit(String dbms, List<RowSegment> segments) {
        synchronized (appendLock(dbms)) {
            for (RowSegment segment : segments) {
                ReplicatedTable table = new ReplicatedTable(dbms, segment.table());
                if (lastRowId(table, segment.member()) != segment.after()) {
                    throw new TarnException(
                            ErrorCode.BUSY, "Table " + table + " is being refilled from a replica. Try again shortly.");
                }
                inFlight.merge(
                        table,
                        List.of(segment),
                        (earlier, next) ->
                                Stream.concat(earlier.stream(), next.stream()).toList());
            }
            duplicates.append(dbms, segments);
        }
    }

    /**
     * The commit may be acknowledged after this, so earlier commits in flight must not keep its rows out of the status.
     */
    public void endCommit(String dbms, List<RowSegment> segments) {
        for (RowSegment segment : segments) {
            inFlight.computeIfPresent(new ReplicatedTable(dbms, segment.table()), (table, pending) -> {
                List<RowSegment> rest = new ArrayList<>(pending);
                rest.removeIf(pendingSegment ->
                        pendingSegment.member() == segment.member() && pendingSegment.after() <= segment.after());
                return rest.isEmpty() ? null : rest;
            });
        }
    }

    /** Stores the segments that continue the local rows without a gap, and returns how many rows they span. */
    public long applyPayload(ReplicationPayload payload) {
        applyDrops(payload.drops());
        List<RowSegment> nonEmpty = RowSegment.nonEmpty(payload.segments());
        if (nonEmpty.isEmpty()) {
            payload.segments().forEach(segment -> replaceReceipts(payload.dbms(), segment.write()));
            return 0;
        }
        String dbms = payload.dbms();
        databases.ensureConnected(dbms);
        List<RowSegment> contiguous;
        synchronized (appendLock(dbms)) {
            contiguous = nonEmpty.stream()
                    .filter(segment ->
                            lastRowId(new ReplicatedTable(dbms, segment.table()), segment.member()) == segment.after())
                    .toList();
            if (contiguous.isEmpty()) {
                return 0;
            }
            if (payload.trimmed()) {
                contiguous.forEach(segment -> settings.addGap(new ReplicatedTable(dbms, segment.table())));
            }
            contiguous.forEach(segment -> properties.reconcileCompanions(
                    new ReplicatedTable(dbms, segment.table()),
                    segment.write().schema().properties()));
            duplicates.append(dbms, contiguous);
        }
        return RowSegment.rows(contiguous);
    }

    /** Settles a table's properties with those of a replica that holds rows of it. */
    public void reconcileProperties(ReplicatedTable table, ReplicaStatus remote) {
        if (isReplicated(table.dbms())) {
            synchronized (appendLock(table.dbms())) {
                properties.reconcile(
                        table, Optional.ofNullable(remote.timeColumns().get(table)));
            }
        }
    }

    /** A receipt that comes without rows is a held batch that was sealed early. */
    private void replaceReceipts(String dbms, Write write) {
        boolean sameRows = write.receipts().stream()
                .allMatch(receipt -> isReplicated(dbms)
                        && databases
                                .receipt(dbms, receipt.batch())
                                .filter(stored -> stored.lastRowId() == receipt.lastRowId())
                                .isPresent());
        if (sameRows && !write.receipts().isEmpty()) {
            databases.write(dbms, List.of(write));
        }
    }

    public ReplicationPayload payloadOf(String dbms, boolean trimmed, List<RowSegment> segments) {
        Set<String> tables = segments.stream().map(RowSegment::table).collect(Collectors.toSet());
        return new ReplicationPayload(dbms, tableDrops(dbms, tables), trimmed, segments);
    }

    /**
     * Whether an origin's rows of a table are all here up to the high-water marks, with none skipped for
     * {@code start_date}.
     */
    private boolean hasNoGap(ReplicatedTable table, int member) {
        return topology.origins().contains(member) || !settings.gaps().contains(table);
    }

    /**
     * The next segment of an origin's rows, which is read from the store as it is sent. It is empty if there are none
     * to send.
     */
    public ReplicationPayload nextPayload(ReplicatedTable table, int member, long after, long since) {
        List<Receipt> receipts = new ArrayList<>();
        if (hasNoGap(table, member)) {
            for (Receipt receipt :
                    databases.receiptsAfter(table.dbms(), table.table(), member, after, MAX_PAYLOAD_RECEIPTS)) {
                receipts.add(receipt);
                if (receipt.lastRowId() - after >= MAX_PAYLOAD_ROWS) {
                    break;
                }
            }
        }
        Schema schema = databases.schema(table.dbms(), table.table()).orElse(null);
        if (receipts.isEmpty() || schema == null) {
            return payloadOf(table.dbms(), false, List.of(RowSegment.at(table.table(), member, after)));
        }
        long upTo = receipts.get(receipts.size() - 1).lastRowId();
        boolean trimmed = receipts.stream().anyMatch(receipt -> receipt.fileTimeMicros() < since);
        Expr wanted = HighWaterMarks.rowsOf(member, after, upTo);
        if (trimmed) {
            wanted = Expr.test(
                    Op.AND, wanted, HighWaterMarks.compare(Column.INSERT_TIMESTAMP, Op.GREATER_OR_EQUAL, since));
        }
        Write write = new Write(table.table(), schema, storedRows(table, schema, wanted), receipts, null);
        return payloadOf(table.dbms(), trimmed, List.of(new RowSegment(member, after, upTo, write)));
    }

    private Rows storedRows(ReplicatedTable table, Schema schema, Expr wanted) {
        List<String> names = schema.columns().stream().map(Column::name).toList();
        Fragment.Select all = new Fragment.Select(
                schema.columns().stream().map(Expr::column).toList(), List.of(), Fragment.Select.ALL);
        return reader -> {
            databases.scanIncludingHeldBack(
                    table.dbms(), new Fragment(table.table(), wanted, all), new Cancellation(), block -> {
                        reader.accept(new Block(block.rows(), names, block.vectors()));
                        return true;
                    });
            Schema now = databases.schema(table.dbms(), table.table()).orElse(Schema.EMPTY);
            if (!new HashSet<>(now.columns()).containsAll(schema.columns())
                    || !now.properties().hasSameHistory(schema.properties())) {
                throw new TarnException(ErrorCode.BUSY, "Table " + table + " changed while it was read. Try again.");
            }
        };
    }

    /** Resolves the duplicates that a crash or a failure left, and forgets the gaps of dropped tables. */
    public void runMaintenance() {
        for (ReplicatedTable table : settings.gaps()) {
            if (!tableDrops(table.dbms(), Set.of(table.table())).isEmpty() && !hasTable(table)) {
                settings.removeGap(table);
            }
        }
        replicatedDatabases().forEach(database -> duplicates.sweep(database.name()));
    }

    private boolean hasTable(ReplicatedTable table) {
        return isReplicated(table.dbms())
                && databases.schema(table.dbms(), table.table()).isPresent();
    }

    private List<DropRecord> tableDrops(String dbms, Set<String> tables) {
        return tables.stream()
                .flatMap(table -> databases.drops(dbms, table).stream())
                .filter(drop -> drop.range() == null)
                .toList();
    }

    private Object appendLock(String dbms) {
        return appendLocks.computeIfAbsent(dbms, key -> new Object());
    }
}
