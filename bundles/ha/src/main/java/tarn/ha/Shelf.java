package tarn.ha;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
import tarn.api.ledger.Topology;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.CommitRecords;
import tarn.api.store.Database;
import tarn.api.store.Databases;
import tarn.api.store.Drop;
import tarn.api.store.Holdings;
import tarn.api.store.MissingRows;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;

/** This node's rows as replication sees them: what it holds, parcels out of it, and parcels into it. */
final class Shelf {
    private static final int PARCEL_RECEIPTS = 1_000;
    private static final long PARCEL_ROWS = 100_000;

    private final Databases databases;
    private final CommitRecords records;
    private final Topology topology;
    private final Duties duties;
    private final Duplicates duplicates;
    private final Map<String, Object> appendLocks = new ConcurrentHashMap<>();

    /** For each table with commits under way, the place that each follows. */
    private final Map<TableKey, List<Segment>> unsettled = new ConcurrentHashMap<>();

    /** When each table was dropped on a replica's word, until the ledger has been brought in line. */
    private final Map<TableKey, Long> dropped = new ConcurrentHashMap<>();

    Shelf(Databases databases, CommitRecords records, Topology topology, Duties duties) {
        this.databases = databases;
        this.records = records;
        this.topology = topology;
        this.duties = duties;
        this.duplicates = new Duplicates(databases);
    }

    /** A database in memory starts its row ids again with each run, so its rows cannot be told from earlier ones. */
    List<Database> replicated() {
        return databases.connected().stream()
                .filter(database -> database.option("memory").isEmpty())
                .toList();
    }

    boolean replicates(String dbms) {
        return replicated().stream().anyMatch(database -> database.name().equals(dbms));
    }

    List<Drop> drops() {
        return databases.drops();
    }

    void apply(List<Drop> drops) {
        for (Drop drop : drops) {
            if (databases.apply(drop) && drop.range() == null) {
                dropped.put(new TableKey(drop.dbms(), drop.table()), System.nanoTime());
            }
        }
    }

    /** Tells the ledger of tables that were dropped on a replica's word, once a later answer shows they were not made again. */
    void withdrawDropped(long asked, Status answer) {
        dropped.forEach((table, when) -> {
            if (asked - when > 0 && !answer.unavailable().contains(table.dbms()) && dropped.remove(table, when)) {
                synchronized (appendLock(table.dbms())) {
                    boolean here = replicates(table.dbms())
                            && databases.schema(table.dbms(), table.table()).isPresent();
                    if (!here
                            && !answer.holdings().containsKey(table)
                            && !topology.clustersOf(table.dbms(), table.table()).isEmpty()) {
                        topology.withdraw(table.dbms(), table.table());
                    }
                }
            }
        });
    }

    /** What this node holds of a table. Of a database that it lacks, it holds what it knows to be dropped. */
    Map<Integer, Long> holdings(TableKey table) {
        try {
            return databases.holdings(table.dbms(), table.table());
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DATABASE_NOT_CONNECTED) {
                throw failure;
            }
            return tableDrops(table.dbms(), Set.of(table.table())).stream()
                    .map(Drop::frontier)
                    .reduce(Map.of(), Holdings::max);
        }
    }

    long held(TableKey table, int member) {
        return holdings(table).getOrDefault(member, 0L);
    }

    /** How many rows of some holdings this node lacks. If its store cannot say, all of them. */
    long lacks(TableKey table, Map<Integer, Long> others) {
        try {
            return Holdings.missing(holdings(table), others);
        } catch (TarnException unavailable) {
            return Holdings.missing(Map.of(), others);
        }
    }

    Status status() {
        return status(true, true, List.of());
    }

    /**
     * How this node stands. A commit that is still being pushed is left out: it has not been acknowledged, and a replica
     * that counted it would stay behind for good if this node died first.
     */
    Status status(boolean pushing, boolean reachesAsker, List<Drop> drops) {
        Map<TableKey, Map<Integer, Long>> holdings = new HashMap<>();
        Map<String, String> kinds = new HashMap<>();
        Set<String> unavailable = new HashSet<>();
        Map<TableKey, Map<Integer, Long>> lost = new HashMap<>();
        for (Database database : replicated()) {
            kinds.put(
                    database.name(),
                    database.options().get("type") + ", " + database.options().get("layout"));
            try {
                // Read first, so that rows which are restored meanwhile show in one or the other.
                for (MissingRows rows : records.missing(database.name())) {
                    lost.merge(
                            new TableKey(database.name(), rows.table()),
                            Map.of(rows.origin(), rows.upTo()),
                            Holdings::max);
                }
                databases.tables(database.name()).stream()
                        .map(table -> new TableKey(database.name(), table))
                        .forEach(table -> holdings.put(table, settled(table)));
            } catch (TarnException failure) {
                unavailable.add(database.name());
            }
        }
        holdings.values().removeIf(Map::isEmpty);
        return new Status(
                holdings, kinds, unavailable, drops, pushing, duties.consuming(), duties.since(), reachesAsker, lost);
    }

    private Map<Integer, Long> settled(TableKey table) {
        Map<Integer, Long> holdings = holdings(table);
        List<Segment> before = unsettled.get(table);
        if (before == null) {
            return holdings;
        }
        Map<Integer, Long> settled = new HashMap<>(holdings);
        before.forEach(
                place -> settled.computeIfPresent(place.member(), (id, rowId) -> Math.min(rowId, place.after())));
        return settled;
    }

    /** Stores this member's new segments. They are unsettled until {@link #settle}, which must follow come what may. */
    void commit(String dbms, List<Segment> segments) {
        synchronized (appendLock(dbms)) {
            for (Segment segment : segments) {
                TableKey table = new TableKey(dbms, segment.table());
                if (held(table, segment.member()) != segment.after()) {
                    throw new TarnException(
                            ErrorCode.BUSY, "Table " + table + " is being refilled from a replica. Try again shortly.");
                }
                unsettled.merge(
                        table,
                        List.of(segment),
                        (earlier, next) ->
                                Stream.concat(earlier.stream(), next.stream()).toList());
            }
            duplicates.append(dbms, segments);
        }
    }

    /** A commit may be acknowledged from now on, so earlier ones must not keep its rows out of the status. */
    void settle(String dbms, List<Segment> segments) {
        for (Segment segment : segments) {
            unsettled.computeIfPresent(new TableKey(dbms, segment.table()), (table, places) -> {
                List<Segment> rest = new ArrayList<>(places);
                rest.removeIf(place -> place.member() == segment.member() && place.after() <= segment.after());
                return rest.isEmpty() ? null : rest;
            });
        }
    }

    /** Stores those of a parcel's segments that follow on from what is here, and returns how many rows they span. */
    long accept(Parcel parcel) {
        apply(parcel.drops());
        List<Segment> filled = Segment.withRows(parcel.segments());
        if (filled.isEmpty()) {
            parcel.segments().forEach(segment -> replaceReceipts(parcel.dbms(), segment.write()));
            return 0;
        }
        String dbms = parcel.dbms();
        databases.ensure(dbms);
        List<Segment> next;
        synchronized (appendLock(dbms)) {
            next = filled.stream()
                    .filter(segment -> held(new TableKey(dbms, segment.table()), segment.member()) == segment.after())
                    .toList();
            if (next.isEmpty()) {
                return 0;
            }
            if (parcel.trimmed()) {
                next.forEach(segment -> duties.addGap(new TableKey(dbms, segment.table())));
            }
            duplicates.append(dbms, next);
        }

        return Segment.rows(next);
    }

    /** A receipt that comes without rows is a held batch that was sealed early. */
    private void replaceReceipts(String dbms, Write write) {
        boolean sameRows = write.receipts().stream()
                .allMatch(receipt -> replicates(dbms)
                        && databases
                                .receipt(dbms, receipt.batch())
                                .filter(stored -> stored.lastRowId() == receipt.lastRowId())
                                .isPresent());
        if (sameRows && !write.receipts().isEmpty()) {
            databases.write(dbms, List.of(write));
        }
    }

    Parcel wrap(String dbms, boolean trimmed, List<Segment> segments) {
        Set<String> tables = segments.stream().map(Segment::table).collect(Collectors.toSet());
        return new Parcel(dbms, tableDrops(dbms, tables), trimmed, segments);
    }

    /** Whether a member's rows of a table are all here, or at least up to the holdings. */
    boolean whole(TableKey table, int member) {
        return topology.origins().contains(member) || !duties.gaps().contains(table);
    }

    /** The next stretch of a member's rows, read from the store as it is sent. Empty if there is none to give. */
    Parcel next(TableKey table, int member, long after, long since) {
        List<Receipt> receipts = new ArrayList<>();
        if (whole(table, member)) {
            for (Receipt receipt :
                    databases.receiptsAfter(table.dbms(), table.table(), member, after, PARCEL_RECEIPTS)) {
                receipts.add(receipt);
                if (receipt.lastRowId() - after >= PARCEL_ROWS) {
                    break;
                }
            }
        }
        Schema schema = databases.schema(table.dbms(), table.table()).orElse(null);
        if (receipts.isEmpty() || schema == null) {
            return wrap(table.dbms(), false, List.of(Segment.at(table.table(), member, after)));
        }
        long upTo = receipts.get(receipts.size() - 1).lastRowId();
        boolean trimmed = receipts.stream().anyMatch(receipt -> receipt.fileTimeMicros() < since);
        Expr wanted = Holdings.rowsOf(member, after, upTo);
        if (trimmed) {
            wanted = Expr.test(Op.AND, wanted, Holdings.compare(Column.INSERT_TIMESTAMP, Op.GREATER_OR_EQUAL, since));
        }
        Write write = new Write(table.table(), schema, stored(table, schema, wanted), receipts, null);
        return wrap(table.dbms(), trimmed, List.of(new Segment(member, after, upTo, write)));
    }

    private Rows stored(TableKey table, Schema schema, Expr wanted) {
        List<String> names = schema.columns().stream().map(Column::name).toList();
        Fragment.Select all = new Fragment.Select(
                schema.columns().stream().map(Expr::column).toList(), List.of(), Fragment.Select.ALL);
        return reader -> {
            databases.scanStored(table.dbms(), new Fragment(table.table(), wanted, all), new Cancellation(), block -> {
                reader.accept(new Block(block.rows(), names, block.vectors()));
                return true;
            });
            Schema now = databases.schema(table.dbms(), table.table()).orElse(Schema.EMPTY);
            if (!new HashSet<>(now.columns()).containsAll(schema.columns())) {
                throw new TarnException(ErrorCode.BUSY, "Table " + table + " changed while it was read. Try again.");
            }
        };
    }

    /** Finishes what a crash may have left undone, and forgets the gaps of tables that are gone. */
    void tidy() {
        for (TableKey table : duties.gaps()) {
            if (!tableDrops(table.dbms(), Set.of(table.table())).isEmpty()
                    && (!replicates(table.dbms())
                            || databases.schema(table.dbms(), table.table()).isEmpty())) {
                duties.removeGap(table);
            }
        }
        replicated().forEach(database -> duplicates.sweep(database.name()));
    }

    private List<Drop> tableDrops(String dbms, Set<String> tables) {
        return tables.stream()
                .flatMap(table -> databases.drops(dbms, table).stream())
                .filter(drop -> drop.range() == null)
                .toList();
    }

    private Object appendLock(String dbms) {
        return appendLocks.computeIfAbsent(dbms, key -> new Object());
    }
}
