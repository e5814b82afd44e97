package tarn.ha;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.ha.ServiceStubs.stub;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.change.TableChange;
import tarn.api.change.TableChanges.ChangeOutcome;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.data.Vector;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.recovery.CommitRecords;
import tarn.api.replication.Replication;
import tarn.api.store.BatchId;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.RowSet;
import tarn.api.store.Store;
import tarn.api.store.Write;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.databases.DatabaseCommitRecords;
import tarn.databases.DatabaseRouter;
import tarn.databases.DatabaseTableChanges;
import tarn.ha.protocol.BlockSpool;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationPayload;
import tarn.ha.state.InFlightCommits.InFlightCommit;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.ReplicationSettings;
import tarn.kit.receipt.RejectedPositions;
import tarn.kit.testing.FakeDiskSpace;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeSwitchboard;
import tarn.store.columnar.ColumnarStore;

/** A cluster's member with a real store and one table of the integers k, a and b. A test carries its payloads. */
final class StoreMember implements AutoCloseable {
    private static final String DBMS = "plant";
    private static final ReplicatedTable TABLE = new ReplicatedTable(DBMS, "t");
    private static final List<Column> VALUES = Stream.of("k", "a", "b")
            .map(name -> new Column(name, ColumnType.INT))
            .toList();
    private static final Schema SCHEMA = new Schema(Column.SYSTEM).withColumns(VALUES);
    private static final Column TIME = new Column("at", ColumnType.TIMESTAMP);
    private static final AtomicLong CLOCK = new AtomicLong(1);

    private final Map<String, Object> ledger = new ConcurrentHashMap<>();
    private final int id;
    private final Home home;
    private final ColumnarStore store;
    private final DatabaseRouter databases;
    private final DatabaseTableChanges changes;
    private final LocalReplica local;

    StoreMember(int id, Path directory) {
        this.id = id;
        home = new FakeHome(directory.resolve("member" + id));
        FakeSwitchboard switchboard = new FakeSwitchboard();
        store = new ColumnarStore(new Launch(key -> null), switchboard);
        switchboard.add(Store.class, store);
        NetworkTopology topology = stub(NetworkTopology.class, ledger);
        ledger.putAll(Map.of(
                "origin", id, "origins", List.of(id), "schema", Optional.empty(), "tables", Map.of(), "generation", 0));
        Replication none = FakeSwitchboard.absent(Replication.class);
        databases = new DatabaseRouter(
                switchboard,
                new FakeSettings(),
                home,
                topology,
                stub(Ledger.class, Map.of()),
                none,
                stub(ErrorLog.class, Map.of()),
                new FakeDiskSpace());
        databases.ensureConnected(DBMS);
        changes = new DatabaseTableChanges(
                databases,
                switchboard,
                topology,
                none,
                stub(Ledger.class, Map.of("revision", 0L)),
                stub(ErrorLog.class, Map.of()));
        local = new LocalReplica(
                databases,
                stub(CommitRecords.class, Map.of()),
                topology,
                new ReplicationSettings(new FakeSettings()),
                (dbms, tables) -> id);
    }

    /** Loads a row for each key, with the value in both a and b. Returns what would be pushed to the replicas. */
    ReplicationPayload load(long value, long... keys) {
        return load("0", Map.of(), null, value, keys);
    }

    /** Loads rows with the value 0 and a time. */
    void loadAt(long micros, long... keys) {
        load("0", Map.of(), micros, 0, keys);
    }

    /** Loads a file of ten rows, with the keys from 0 and the value 0. Those with other keys are rejected. */
    void loadFile(long... keys) {
        BitSet rejected = new BitSet();
        rejected.set(0, 10);
        Arrays.stream(keys).forEach(key -> rejected.clear((int) key));
        load(
                "f".repeat(32),
                Map.of(Receipt.ONCE, "", RejectedPositions.NOTE, RejectedPositions.encode(rejected)),
                null,
                0,
                keys);
    }

    void runMaintenance() {
        local.runMaintenance();
    }

    private ReplicationPayload load(
            String hash, Map<String, String> fileNotes, @Nullable Long micros, long value, long... keys) {
        long after = local.lastRowId(TABLE, id);
        long now = CLOCK.incrementAndGet();
        int rows = keys.length;
        Block block = new Block(
                rows,
                SCHEMA.columns().stream().map(Column::name).toList(),
                List.of(
                        longs(LongStream.rangeClosed(after + 1, after + rows).toArray()),
                        VectorOps.constant(ColumnType.TIMESTAMP, now, rows),
                        VectorOps.constant(ColumnType.TEXT, Integer.toString(id), rows),
                        VectorOps.constant(ColumnType.INT, now, rows),
                        longs(keys),
                        VectorOps.constant(ColumnType.INT, value, rows),
                        VectorOps.constant(ColumnType.INT, value, rows)));
        Schema columns = SCHEMA;
        if (micros != null) {
            columns = SCHEMA.withColumns(List.of(TIME));
            block = new Block(
                    rows,
                    columns.columns().stream().map(Column::name).toList(),
                    Stream.concat(
                                    block.vectors().stream(),
                                    Stream.of(VectorOps.constant(ColumnType.TIMESTAMP, micros, rows)))
                            .toList());
        }
        Map<String, String> notes = new HashMap<>(fileNotes);
        if (schema().properties().hasSetting(TableSettings.PRIMARY_KEY)) {
            notes.put(Receipt.COUNTER, Long.toString(databases.nextCounter(DBMS, TABLE.table(), id)));
        }
        Receipt receipt =
                new Receipt(new BatchId(id, now), TABLE.table(), "0", hash, "0", now, rows, after + rows, notes);
        Write write = new Write(TABLE.table(), columns, Rows.of(List.of(block)), List.of(receipt), null);
        try (InFlightCommit commit = local.beginCommit(DBMS)) {
            List<RowSegment> segment = List.of(new RowSegment(id, after, after + rows, write));
            return local.payloadOf(DBMS, false, local.append(DBMS, segment, commit));
        }
    }

    ChangeOutcome delete(@Nullable String changeId, String column, LongPredicate values) {
        RowSet deleted = new RowSet();
        deleted.addRowsOf(select(column, values));
        return changes.commit(DBMS, TABLE.table(), new TableChange(changeId, schema(), RowEdit.deleting(deleted)));
    }

    void update(LongPredicate keys, String column, LongUnaryOperator value) {
        Block rows = select("k", keys);
        long[] values = Arrays.stream(VectorOps.longs(rows.find(column)), 0, rows.rows())
                .map(value)
                .toArray();
        commitUpdate(rows, schema(), column, longs(values));
    }

    private void commitUpdate(Block rows, Schema schema, String column, Vector values) {
        RowSet updated = new RowSet();
        updated.addRowsOf(rows);
        Block patch = new Block(
                rows.rows(),
                List.of("tsd_name", "row_id", column),
                List.of(rows.find("tsd_name"), rows.find("row_id"), values));
        RowEdit edit = new RowEdit(new RowSet(), updated, Rows.of(rows.rows() == 0 ? List.of() : List.of(patch)));
        changes.commit(DBMS, TABLE.table(), new TableChange(null, schema, edit));
    }

    /** Makes k the primary key, and returns how many rows that removed. */
    long addKey() {
        TableProperties properties = schema().properties();
        ChangeStamp stamp = new ChangeStamp(properties.lastCounter() + 1, id);
        Schema keyed = schema().withProperties(properties.withSetting(TableSettings.PRIMARY_KEY, "k", stamp, false));
        return changes.commit(DBMS, TABLE.table(), new TableChange(null, keyed, RowEdit.NONE))
                .rows();
    }

    void alter(BiFunction<Schema, ChangeStamp, Schema> statement) {
        Schema altered =
                statement.apply(schema(), new ChangeStamp(schema().properties().lastCounter() + 1, id));
        changes.commit(DBMS, TABLE.table(), new TableChange(null, altered, RowEdit.NONE));
    }

    /** Drops the table, and with it the ledger's generation unless other clusters hold it. */
    void dropTable(boolean heldElsewhere) {
        int generation = schema().properties().generation();
        databases.dropTable(DBMS, TABLE.table());
        ledger.put("generation", heldElsewhere ? generation : generation + 1);
    }

    /** Updates the time of rows. */
    void setTime(LongPredicate keys, long micros) {
        Block rows = select("k", keys);
        Vector times = VectorOps.constant(ColumnType.TIMESTAMP, micros, rows.rows());
        commitUpdate(rows, schema(), TIME.name(), times);
    }

    void dropBefore(long micros) {
        databases.expiry().remove(DBMS, TABLE.table(), DropRecord.PartitionRange.before(TIME.name(), micros));
    }

    void hearDropsOf(StoreMember source) {
        local.applyDrops(source.local.drops(), table -> source.marks());
    }

    TableProperties properties() {
        return schema().properties();
    }

    /** Its rows under the names that the columns have now, each as {@code {name=value, …}} without nulls, in order. */
    List<String> alteredRows() {
        List<Column> columns = schema().columns().stream()
                .filter(column -> !Column.SYSTEM.contains(column))
                .toList();
        Fragment.Select all =
                new Fragment.Select(columns.stream().map(Expr::column).toList(), List.of(), Fragment.Select.ALL);
        List<String> rows = new ArrayList<>();
        databases.scan(DBMS, new Fragment(TABLE.table(), null, all), new Cancellation(), block -> {
            for (int row = 0; row < block.rows(); row++) {
                Map<String, Object> cells = new TreeMap<>();
                for (int i = 0; i < columns.size(); i++) {
                    cells.put(columns.get(i).name(), block.vectors().get(i).get(row));
                }
                cells.values().removeIf(Objects::isNull);
                rows.add(cells.toString());
            }
            return true;
        });
        return rows.stream().sorted().toList();
    }

    /** Folds the old changes, and returns how many are left. */
    int foldChanges() {
        changes.foldChanges();
        return databases.receiptsAfter(DBMS, TABLE.table(), -id, 0, 1_000).size();
    }

    CommitRecords records() {
        return new DatabaseCommitRecords(databases);
    }

    Map<Integer, Long> marks() {
        return local.highWaterMarks(TABLE);
    }

    /** Takes a payload as it would come over the network. */
    void receive(ReplicationPayload payload) {
        try (BlockSpool spool = new BlockSpool(home)) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            payload.write(new DataOutputStream(bytes));
            local.applyPayload(
                    ReplicationPayload.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray())), spool));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Fetches one payload of an origin's rows, or of its changes if it is negated. Returns whether it was stored. */
    boolean pull(StoreMember source, int member) {
        long before = local.lastRowId(TABLE, member);
        receive(source.local.nextPayload(TABLE, member, before, ReplicationSettings.NO_START_DATE));
        return local.lastRowId(TABLE, member) > before;
    }

    void catchUpWith(StoreMember source) {
        HighWaterMarks.rowsFirst(source.marks()).forEach((member, last) -> {
            while (local.lastRowId(TABLE, member) < last) {
                assertTrue(pull(source, member), "Member " + id + " is stuck on " + member);
            }
        });
    }

    /** Its rows as {@code k:a:b}, in order. */
    List<String> rows() {
        Block rows = select("k", key -> true);
        return IntStream.range(0, rows.rows())
                .mapToObj(row -> VALUES.stream()
                        .map(column -> String.valueOf(rows.find(column.name()).get(row)))
                        .collect(Collectors.joining(":")))
                .sorted()
                .toList();
    }

    private Block select(String filtered, LongPredicate wanted) {
        List<Block> blocks = new ArrayList<>();
        List<String> names = SCHEMA.columns().stream().map(Column::name).toList();
        Fragment.Select all = new Fragment.Select(
                SCHEMA.columns().stream().map(Expr::column).toList(), List.of(), Fragment.Select.ALL);
        databases.scan(
                DBMS,
                new Fragment(TABLE.table(), null, all),
                new Cancellation(),
                block -> blocks.add(new Block(block.rows(), names, block.vectors())));
        Block rows = BlockOps.concat(blocks, SCHEMA);
        long[] values = VectorOps.longs(rows.find(filtered));
        return BlockOps.take(
                rows,
                IntStream.range(0, rows.rows())
                        .filter(row -> wanted.test(values[row]))
                        .toArray());
    }

    private Schema schema() {
        return databases.schema(DBMS, TABLE.table()).orElse(SCHEMA);
    }

    private static Vector longs(long[] values) {
        return new Vector.Longs(ColumnType.INT, values, null);
    }

    @Override
    public void close() {
        changes.close();
        databases.close();
        store.deactivate();
    }
}
