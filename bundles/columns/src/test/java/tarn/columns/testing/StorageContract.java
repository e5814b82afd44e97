package tarn.columns.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.api.store.BatchId;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.Store;
import tarn.api.store.Write;
import tarn.columns.vector.VectorOps;

/** What every store promises. A store's test extends this, and gives each test an empty database. */
public abstract class StorageContract {
    protected static final Column NUMBER = new Column("n", ColumnType.INT);

    private static final String HASH = "0123456789abcdef0123456789abcdef";

    protected abstract Store store();

    protected abstract Database database();

    /** Stops the store and starts another, as an update of its bundle does. */
    protected abstract void replaceStore();

    @Test
    public void randomFragmentsGiveWhatANaiveModelDoes() {
        Random random = new Random(7);
        List<Block> blocks = RandomTables.blocks(random, 8, 120);
        blocks.forEach(block -> write(new Write("t", RandomTables.SCHEMA, Rows.of(List.of(block)), List.of(), null)));
        RandomFragments fragments = new RandomFragments(random);
        for (int i = 0; i < 300; i++) {
            Fragment fragment = fragments.fragment("t");
            NaiveModel.check(fragment, blocks, scan(fragment));
        }
    }

    @Test
    public void textGoesByItsNumbersWhateverBoundsAreKept() {
        List<Block> blocks = OrderedSamples.textBlocks();
        blocks.forEach(block -> write(new Write("t", block.schema(), Rows.of(List.of(block)), List.of(), null)));
        OrderedSamples.textFragments().forEach(fragment -> NaiveModel.check(fragment, blocks, scan(fragment)));
    }

    @Test
    public void firstAndLastGoByTimeAndThenByArrival() {
        List<Block> blocks = OrderedSamples.tiedBlocks();
        blocks.forEach(block -> write(new Write("t", block.schema(), Rows.of(List.of(block)), List.of(), null)));
        OrderedSamples.firstAndLastFragments().forEach(fragment -> NaiveModel.check(fragment, blocks, scan(fragment)));
    }

    @Test
    public void aLimitPerGroupKeepsTheFirstRowsOfTagsThatWentSilentToo() {
        List<Block> blocks = OrderedSamples.silentTagBlocks();
        blocks.forEach(block -> write(new Write("t", block.schema(), Rows.of(List.of(block)), List.of(), null)));
        OrderedSamples.groupLimitFragments().forEach(fragment -> NaiveModel.check(fragment, blocks, scan(fragment)));
    }

    @Test
    public void rowsSchemasAndReceiptsOutliveTheStore() {
        Receipt receipt = receipt(1, 1, "t", HASH, 3);
        write(numbers("t", 0, 3, receipt), numbers("empty", 0, 0));
        String incarnation = store().incarnation(database());
        replaceStore();
        assertEquals(Set.of("t", "empty"), store().tables(database()));
        assertEquals(Optional.of(new Schema(List.of(NUMBER))), store().schema(database(), "empty"));
        assertEquals(List.of(0L, 1L, 2L), values("t", NUMBER));
        assertEquals(Optional.of(receipt), store().receipt(database(), receipt.batch()));
        assertEquals(incarnation, store().incarnation(database()));
    }

    @Test
    public void packedReceiptsAreFoundAsBefore() {
        write(numbers("a", 0, 1), numbers("b", 0, 1));
        new PackedReceiptModel(store(), database()).run();
    }

    @Test
    public void aTableThatDoesNotExistHasNoRows() {
        assertEquals(List.of(), values("none", NUMBER));
        assertEquals(Optional.empty(), store().schema(database(), "none"));
        assertEquals(0, store().delete(database(), "none", below(5), List.of()));
        store().dropTable(database(), "none");
    }

    @Test
    public void columnsAreAddedAndWidened() {
        Column real = new Column("n", ColumnType.FLOAT);
        Column text = new Column("order", ColumnType.TEXT);
        write(numbers("t", 1, 2));
        Block wider = new Block(
                1,
                List.of("n", "order"),
                List.of(VectorOps.constant(real.type(), 2.5, 1), VectorOps.constant(text.type(), "O'Brien 温度", 1)));
        write(new Write("t", wider.schema(), Rows.of(List.of(wider)), List.of(), null));
        write(numbers("t", 3, 4));
        assertEquals(Optional.of(new Schema(List.of(real, text))), store().schema(database(), "t"));
        assertEquals(List.of(1.0, 2.5, 3.0), values("t", real));
        assertEquals("[null, null, O'Brien 温度]", values("t", text).toString());
    }

    @Test
    public void propertiesOutliveTheStoreAndGoWithTheirTable() {
        TableProperties first = TableProperties.NONE.withTimeColumn("ts").withCompanion("n", "n_text");
        TableProperties second = TableProperties.NONE.withTimeColumn("time").withCompanion("n", "n_text_");
        write(withProperties(numbers("t", 0, 1), first));
        write(withProperties(numbers("t", 1, 2), second.withLargeIntegers("n")));
        assertPropertiesAfterRestart(first.withLargeIntegers("n"));
        write(Write.ofProperties("t", second));
        assertPropertiesAfterRestart(second.withLargeIntegers("n"));
        store().dropTable(database(), "t");
        write(numbers("t", 0, 1));
        assertPropertiesAfterRestart(TableProperties.NONE);
    }

    @Test
    public void aTableWithNoRecordedTimeColumnIsNotGivenOneByAWrite() {
        write(numbers("t", 0, 1));
        write(withProperties(numbers("t", 1, 2), TableProperties.NONE.withTimeColumn("ts")));
        assertPropertiesAfterRestart(TableProperties.NONE);
    }

    @Test
    public void aColumnThatBecomesTextReadsTheSameWhicheverTypesItHadBefore() {
        List<Object> sent = List.of(5L, 1L << 60, Long.MIN_VALUE, 2.5, -3.0, 1e300, 1e-12, 9_007_199_254_740_993L);
        for (Object value : sent) {
            write(valueOf("through_float", value));
        }
        write(valueOf("direct", "x"));
        sent.forEach(value -> write(valueOf("direct", value)));
        store().delete(database(), "direct", isText("x"), List.of());
        replaceStore();
        for (String table : List.of("through_float", "direct")) {
            Column column =
                    store().schema(database(), table).orElseThrow().columns().get(0);
            assertEquals(
                    Set.of(
                            "5",
                            "1152921504606846976",
                            "-9223372036854775808",
                            "2.5",
                            "-3",
                            "1.0E300",
                            "1.0E-12",
                            "9007199254740993"),
                    new HashSet<>(values(table, column)),
                    table);
        }
    }

    @Test
    public void writesThatFailPartWayLeaveNothing() {
        Rows failing = reader -> {
            reader.accept(numberBlock(0, 2_000));
            throw new TarnException(ErrorCode.BAD_DATA, "Cut short.");
        };
        write(numbers("t", 0, 1));
        Write bad = new Write("u", new Schema(List.of(NUMBER)), failing, List.of(), null);
        assertThrows(TarnException.class, () -> write(numbers("t", 1, 5, receipt(1, 1, "t", HASH, 4)), bad));
        assertEquals(Set.of("t"), store().tables(database()));
        assertEquals(0, store().lastBatchId(database(), 1));
        write(numbers("t", 7, 8), numbers("t", 8, 9));
        assertEquals(List.of(0L, 7L, 8L), values("t", NUMBER));
    }

    @Test
    public void receiptsAreFoundByHashRowAndOrderOfChange() {
        Receipt file = receipt(1, 1, "t", HASH, 10);
        Receipt copy = receipt(7, 4, "t", "0", 5);
        Receipt grown = receipt(1, 2, "t", "0", 30);
        write(numbers("t", 0, 0, receipt(1, 2, "t", "0", 20), file, copy));
        long seen = store().lastSequence(database());
        write(numbers("t", 0, 0, grown));
        assertEquals(List.of(file), store().receiptsWithHash(database(), "t", HASH));
        assertEquals(List.of(), store().receiptsWithHash(database(), "u", HASH));
        assertEquals(List.of(file, copy, grown), changes(0));
        assertEquals(List.of(grown), changes(seen));
        assertEquals(2, store().lastBatchId(database(), 1));
        assertEquals(Map.of(1, 30L, 7, 5L), store().lastRowIds(database(), "t"));
        assertEquals(List.of(file), store().receiptsAfter(database(), "t", 1, 0, 1));
        assertEquals(List.of(grown), store().receiptsAfter(database(), "t", 1, 10, 9));
    }

    @Test
    public void droppingATableDeletesItsReceiptsButKeepsTheSequenceNumber() {
        write(numbers("kept", 0, 1, receipt(1, 1, "kept", "0", 1)), numbers("t", 0, 9, receipt(1, 2, "t", HASH, 9)));
        long last = store().lastSequence(database());
        store().dropTable(database(), "t");
        replaceStore();
        assertEquals(Set.of("kept"), store().tables(database()));
        assertEquals(List.of(), store().receiptsWithHash(database(), "t", HASH));
        assertEquals(last, store().lastSequence(database()));
        Receipt again = receipt(1, 3, "t", HASH, 1);
        write(numbers("t", 5, 6, again));
        assertEquals(List.of(again), changes(last));
        assertEquals(List.of(5L), values("t", NUMBER));
    }

    @Test
    public void deletingCountsTheRowsAndStoresTheReceipts() {
        write(numbers("t", 0, 3), numbers("t", 3, 2_003));
        Receipt receipt = receipt(1, 1, "t", HASH, 2);
        assertEquals(2_001, store().delete(database(), "t", below(2_001), List.of(receipt)));
        replaceStore();
        assertEquals(List.of(2_001L, 2_002L), values("t", NUMBER));
        assertEquals(List.of(receipt), changes(0));
    }

    @Test
    public void aDroppedDatabaseReopensEmptyWithANewIncarnation() {
        write(numbers("t", 0, 3));
        String incarnation = store().incarnation(database());
        store().drop(database());
        store().open(database());
        assertEquals(Set.of(), store().tables(database()));
        assertNotEquals(incarnation, store().incarnation(database()));
    }

    @Test
    public void concurrentWritersLoseAndRepeatNothing() {
        List<CompletableFuture<Void>> writers = IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.runAsync(
                        () -> IntStream.range(50 * writer, 50 * writer + 50)
                                .forEach(n -> write(numbers("t", n, n + 1))),
                        task -> new Thread(task).start()))
                .toList();
        writers.forEach(CompletableFuture::join);
        assertEquals(LongStream.range(0, 200).boxed().toList(), values("t", NUMBER));
    }

    @Test
    public void aScanReadsASnapshotAndBlocksNoWriter() {
        for (int from = 0; from < 30_000; from += 10_000) {
            write(numbers("t", from, from + 10_000));
        }
        List<Block> seen = new ArrayList<>();
        store().scan(database(), all("t", NUMBER, List.of()), new Cancellation(), block -> {
            if (seen.isEmpty()) {
                CompletableFuture.runAsync(() -> {
                            write(numbers("t", 30_000, 30_001));
                            store().delete(database(), "t", below(25_000), List.of());
                        })
                        .orTimeout(1, TimeUnit.MINUTES)
                        .join();
            }
            return seen.add(block);
        });
        assertEquals(30_000, seen.stream().mapToInt(Block::rows).sum());
        assertEquals(5_001, values("t", NUMBER).size());
    }

    @Test
    public void aScanStopsWhenCancelledOrNoLongerWanted() {
        write(numbers("t", 0, 10_000), numbers("t", 10_000, 20_000));
        List<Block> seen = new ArrayList<>();
        store().scan(database(), all("t", NUMBER, List.of()), new Cancellation(), block -> !seen.add(block));
        assertEquals(1, seen.size());
        Cancellation cancellation = new Cancellation();
        cancellation.cancel(new TarnException(ErrorCode.CANCELLED, "Out of time."));
        TarnException stopped = assertThrows(
                TarnException.class,
                () -> store().scan(database(), all("t", NUMBER, List.of()), cancellation, seen::add));
        assertEquals(ErrorCode.CANCELLED, stopped.code());
        assertEquals(1, seen.size());
        assertTrue(values("t", NUMBER).contains(19_999L));
    }

    protected final void write(Write... writes) {
        store().write(database(), List.of(writes));
    }

    protected final List<Block> scan(Fragment fragment) {
        List<Block> blocks = new ArrayList<>();
        store().scan(database(), fragment, new Cancellation(), blocks::add);
        return blocks;
    }

    /** A column's values in ascending order. */
    protected final List<@Nullable Object> values(String table, Column column) {
        List<@Nullable Object> values = new ArrayList<>();
        NaiveModel.rows(scan(all(table, column, List.of(new Sort(0, false, true)))))
                .forEach(values::addAll);
        return values;
    }

    protected static Write numbers(String table, long from, long to, Receipt... receipts) {
        Rows rows = Rows.of(from == to ? List.of() : List.of(numberBlock(from, to)));
        return new Write(table, new Schema(List.of(NUMBER)), rows, List.of(receipts), null);
    }

    protected static Expr below(long bound) {
        return Expr.test(Op.LESS, Expr.column(NUMBER), new Expr.Literal(ColumnType.INT, bound));
    }

    /** A write of one integer, float or text to the column n. */
    protected static Write valueOf(String table, Object value) {
        ColumnType type =
                value instanceof Long ? ColumnType.INT : value instanceof Double ? ColumnType.FLOAT : ColumnType.TEXT;
        Block block = new Block(1, List.of("n"), List.of(VectorOps.constant(type, value, 1)));
        Schema schema = block.schema().withProperties(TableProperties.NONE.withLargeIntegersOf(block));
        return new Write(table, schema, Rows.of(List.of(block)), List.of(), null);
    }

    private static Expr isText(String text) {
        return Expr.test(Op.EQUAL, new Expr.Ref("n", ColumnType.TEXT), new Expr.Literal(ColumnType.TEXT, text));
    }

    private static Write withProperties(Write write, TableProperties properties) {
        return new Write(write.table(), write.schema().withProperties(properties), write.rows(), List.of(), null);
    }

    private void assertPropertiesAfterRestart(TableProperties expected) {
        replaceStore();
        assertEquals(expected, store().schema(database(), "t").orElseThrow().properties());
    }

    private List<Receipt> changes(long after) {
        return store().changes(database(), after, 100).stream()
                .map(Receipt.Change::receipt)
                .toList();
    }

    private static Fragment all(String table, Column column, List<Sort> order) {
        return new Fragment(table, null, new Fragment.Select(List.of(Expr.column(column)), order, Fragment.Select.ALL));
    }

    private static Block numberBlock(long from, long to) {
        long[] values = LongStream.range(from, to).toArray();
        return new Block(values.length, List.of("n"), List.of(new Vector.Longs(ColumnType.INT, values, null)));
    }

    private static Receipt receipt(int member, long id, String table, String hash, long lastRowId) {
        return new Receipt(
                new BatchId(member, id), table, "pump", hash, "0", 1_000, 1, lastRowId, Map.of("note", "é'"));
    }
}
