package tarn.ha.state;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.ToIntBiFunction;
import java.util.stream.Collectors;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.MissingRows;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationPayload;
import tarn.ha.state.InFlightCommits.InFlightCommit;

/**
 * This node's side of replication: reports its high-water marks, reads payloads from its databases, and applies
 * payloads to them.
 */
public final class LocalReplica {
    private final DatabaseCatalog databases;
    private final CommitRecords records;
    private final NetworkTopology topology;
    private final ReplicationSettings settings;
    private final DuplicateBatchResolver duplicates;
    private final PropertyReconciler properties;
    private final ToIntBiFunction<String, Collection<String>> origins;
    private final Map<String, Object> appendLocks = new ConcurrentHashMap<>();

    private final InFlightCommits inFlight = new InFlightCommits();

    /** When each table was dropped because a replica reported the drop. An entry stays until the ledger is updated. */
    private final Map<ReplicatedTable, Long> droppedAtNanos = new ConcurrentHashMap<>();

    /** @param origins as {@link tarn.api.replication.Replication#originFor} */
    public LocalReplica(
            DatabaseCatalog databases,
            CommitRecords records,
            NetworkTopology topology,
            ReplicationSettings settings,
            ToIntBiFunction<String, Collection<String>> origins) {
        this.origins = origins;
        this.databases = databases;
        this.records = records;
        this.topology = topology;
        this.settings = settings;
        this.duplicates = new DuplicateBatchResolver(databases, origins);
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

    /**
     * A drop of a range waits for the changes that came before it, since they may have moved rows in or out. Rows that
     * were fetched meanwhile may show later changes, so it waits for those too. It is offered again with each status.
     *
     * @param others the high-water marks that the other members are known to have
     */
    public void applyDrops(List<DropRecord> drops, Function<ReplicatedTable, Map<Integer, Long>> others) {
        for (DropRecord drop : drops) {
            ReplicatedTable table = new ReplicatedTable(drop.dbms(), drop.table());
            if (followsChanges(drop)
                    && missingRows(
                                    table,
                                    HighWaterMarks.ofChanges(HighWaterMarks.max(drop.frontier(), others.apply(table))))
                            > 0) {
                continue;
            }
            if (databases.applyDrop(drop) && drop.range() == null) {
                droppedAtNanos.put(table, System.nanoTime());
            }
        }
    }

    private static boolean followsChanges(DropRecord drop) {
        return drop.range() != null
                && !HighWaterMarks.ofChanges(drop.frontier()).isEmpty();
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
                        topology.withdrawTable(table.dbms(), table.table(), 0);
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

    /** This node's status, without the commits that are in flight. */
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
                    highWaterMarks.put(table, inFlight.acknowledged(table, highWaterMarks(table)));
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

    public InFlightCommit beginCommit(String dbms) {
        return inFlight.begin(dbms);
    }

    /** Stores this member's new segments, and returns what the replicas are to get. */
    public List<RowSegment> append(String dbms, List<RowSegment> segments, InFlightCommit commit) {
        synchronized (appendLock(dbms)) {
            for (RowSegment segment : segments) {
                ReplicatedTable table = new ReplicatedTable(dbms, segment.table());
                Map<Integer, Long> marks = highWaterMarks(table);
                if (marks.getOrDefault(segment.member(), 0L) != segment.after()) {
                    throw new TarnException(
                            ErrorCode.BUSY, "Table " + table + " is being refilled from a replica. Try again shortly.");
                }
                commit.hideAfter(segment.table(), segment.member(), segment.after());
                commit.hideAfter(segment.table(), -segment.member(), marks.getOrDefault(-segment.member(), 0L));
            }
            return duplicates.append(dbms, segments, segments.get(0)::member);
        }
    }

    /**
     * Stores the segments that continue the local rows and changes without a gap, and returns how many rows they span.
     */
    public long applyPayload(ReplicationPayload payload) {
        applyDrops(
                payload.drops().stream().filter(drop -> !followsChanges(drop)).toList(), table -> Map.of());
        List<RowSegment> nonEmpty = RowSegment.nonEmpty(payload.segments()).stream()
                .map(segment -> segment.senderMarks() == null ? segment.sentWith(Map.of()) : segment)
                .map(segment -> segment.readAfter(payload.drops()))
                .filter(segment -> !predatesDrop(payload, segment))
                .toList();
        if (nonEmpty.isEmpty()) {
            payload.segments().stream()
                    .filter(segment -> !predatesDrop(payload, segment))
                    .forEach(segment -> replaceReceipts(payload.dbms(), segment.write()));
            return 0;
        }
        String dbms = payload.dbms();
        databases.ensureConnected(dbms);
        IntSupplier own = () -> origins.applyAsInt(
                dbms, nonEmpty.stream().map(RowSegment::table).toList());
        if (nonEmpty.stream().allMatch(RowSegment::isChange)) {
            nonEmpty.stream()
                    .filter(change -> !settings.gaps().contains(new ReplicatedTable(dbms, change.table())))
                    .forEach(change -> DropConflicts.settle(databases, dbms, change, own));
            // The table has its own lock for these, so a long update does not hold up the database's loads.
            databases.append(dbms, nonEmpty, own);
            return 0;
        }
        synchronized (appendLock(dbms)) {
            List<RowSegment> contiguous = nonEmpty.stream()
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
            duplicates.append(dbms, contiguous, own);
            return RowSegment.rows(contiguous);
        }
    }

    /** Whether a segment has settings of a table that its sender has yet to hear was dropped. It comes again without. */
    private boolean predatesDrop(ReplicationPayload payload, RowSegment segment) {
        return segment.write().schema().properties().lastCounter() > 0
                && !tableDrops(payload.dbms(), Set.of(segment.table())).stream()
                        .allMatch(known -> payload.drops().stream().anyMatch(sent -> sent.includes(known)));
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
        return payloadOf(dbms, tableDrops(dbms, tables), trimmed, segments);
    }

    /** A drop may have ended a table's local settings since its segment was made. The drops must be read first. */
    private ReplicationPayload payloadOf(
            String dbms, List<DropRecord> drops, boolean trimmed, List<RowSegment> segments) {
        return new ReplicationPayload(
                dbms,
                drops,
                trimmed,
                drops.isEmpty()
                        ? segments
                        : segments.stream()
                                .map(segment -> withoutEndedSettings(dbms, segment))
                                .toList());
    }

    private RowSegment withoutEndedSettings(String dbms, RowSegment segment) {
        Write write = segment.write();
        TableProperties shared = write.schema().properties().withoutLocalSettings();
        if (shared.equals(write.schema().properties())
                || databases
                        .schema(dbms, segment.table())
                        .map(Schema::properties)
                        .filter(stored -> !stored.withoutLocalSettings().equals(stored))
                        .isPresent()) {
            return segment;
        }
        return segment.withWrite(write.withRows(write.schema().withProperties(shared), write.rows()));
    }

    /**
     * Whether an origin's rows of a table are all here up to the high-water marks, with none skipped for
     * {@code start_date}.
     */
    private boolean hasNoGap(ReplicatedTable table, int member) {
        return topology.origins().contains(Math.abs(member)) || !settings.gaps().contains(table);
    }

    /** The next segment of an origin's rows or changes. It is empty if there is none to send. */
    public ReplicationPayload nextPayload(ReplicatedTable table, int member, long after, long since) {
        // Read first, so that the rows reflect them.
        List<DropRecord> drops = databases.drops(table.dbms(), table.table());
        RowSegment segment = hasNoGap(table, member)
                ? new SegmentReader(databases).next(table, member, after, since)
                : RowSegment.at(table.table(), member, after);
        return payloadOf(
                table.dbms(), drops, SegmentReader.isTrimmed(segment.write().receipts(), since), List.of(segment));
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
