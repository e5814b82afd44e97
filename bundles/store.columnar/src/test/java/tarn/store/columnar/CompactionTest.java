package tarn.store.columnar;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.store.columnar.SampleReadings.DEVICE;
import static tarn.store.columnar.SampleReadings.ROW_ID;
import static tarn.store.columnar.SampleReadings.SITE;
import static tarn.store.columnar.SampleReadings.START;
import static tarn.store.columnar.SampleReadings.TIME;
import static tarn.store.columnar.SampleReadings.VALUE;
import static tarn.store.columnar.SampleReadings.compare;
import static tarn.store.columnar.SampleReadings.grouped;
import static tarn.store.columnar.SampleReadings.seconds;

import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.api.query.ScanReport;
import tarn.api.query.Sort;
import tarn.columns.testing.NaiveModel;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

class CompactionTest {
    private static final Fragment ROW_IDS =
            new Fragment("t", null, new Fragment.Select(List.of(ROW_ID), List.of(), Fragment.Select.ALL));

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    @Test
    void everydayQueriesReadFewRowsWhateverTheSizeOfRequests() {
        load(0, 60, 7_777);
        subject.compact();
        assertEquals(0, subject.report(grouped()).chunksScanned());
        assertEquals(0, subject.report(grouped(seconds(300))).chunksScanned());
        assertEquals(0, subject.report(grouped(seconds(30))).chunksScanned());
        assertEquals(0, subject.report(grouped(SITE, DEVICE)).chunksScanned());
        assertEquals(
                0,
                subject.report(grouped().and(compare(SITE, Op.EQUAL, "site-3"))).chunksScanned());
        assertTrue(subject.report(grouped(seconds(3_600), DEVICE)).chunksScanned() <= 1);

        Fragment.Select last = new Fragment.Select(List.of(TIME, VALUE), List.of(new Sort(0, true, false)), 10);
        assertEquals(1, read(new Fragment("t", null, last)));
        Aggregate latest = new Aggregate(Aggregate.Kind.LAST, VALUE, TIME);
        assertEquals(1, read(new Fragment("t", null, new Fragment.Group(List.of(), List.of(latest)))));
        assertEquals(1, read(ROW_IDS.and(compare(ROW_ID, Op.EQUAL, 100_000L))));
        assertEquals(1, read(ROW_IDS.and(compare(TIME, Op.LESS, START + 5 * Timestamps.MINUTE))));
        assertEquals(0, read(ROW_IDS.and(compare(DEVICE, Op.EQUAL, "device-55x"))));
        assertEquals(0, read(ROW_IDS.and(compare(VALUE, Op.GREATER, 100.0))));

        assertInOrder(60 * 7_777, subject.scan(ROW_IDS));
        assertTrue(subject.diskBytes() < 14L * 60 * 7_777, subject.diskBytes() + " bytes");
    }

    @Test
    void aTimeColumnOfAnotherNameIsCutAndSummarisedAsTimestampIs() {
        for (int from = 0; from < 300_000; from += 10_000) {
            Block block = SampleReadings.block(from, 10_000);
            List<String> names = block.names().stream()
                    .map(name -> name.equals("timestamp") ? "ts" : name)
                    .collect(Collectors.toCollection(ArrayList::new));
            List<Vector> vectors = new ArrayList<>(block.vectors());
            names.add(0, "boot");
            vectors.add(0, VectorOps.constant(ColumnType.TIMESTAMP, START, block.rows()));
            Block renamed = new Block(block.rows(), names, vectors);
            subject.write(
                    "t",
                    renamed.schema().withProperties(TableProperties.NONE.withTimeColumn("ts")),
                    Rows.of(List.of(renamed)));
        }
        subject.compact();
        Expr ts = new Expr.Ref("ts", ColumnType.TIMESTAMP);
        Expr buckets = new Expr.Bucket(ts, ChronoUnit.SECONDS, 30, ZoneOffset.UTC);
        assertEquals(0, subject.report(grouped(buckets)).chunksScanned());
        assertEquals(1, read(ROW_IDS.and(compare(ts, Op.LESS, START + 5 * Timestamps.MINUTE))));
    }

    @Test
    void mergingChunksDoesNotRoundTheIntegersOfAColumnThatBecameText() {
        List<Vector> values = List.of(
                VectorOps.constant(ColumnType.INT, (1L << 53) + 1, 1),
                VectorOps.constant(ColumnType.FLOAT, 1.5, 1),
                VectorOps.constant(ColumnType.INT, 2L, 1));
        Column text = new Column("c", ColumnType.TEXT);
        for (Vector value : values) {
            subject.write("t", new Schema(List.of(text)), Rows.of(List.of(new Block(1, List.of("c"), List.of(value)))));
        }
        subject.compact();
        Fragment all = new Fragment(
                "t", null, new Fragment.Select(List.of(Expr.column(text)), List.of(), Fragment.Select.ALL));
        assertEquals(1, read(all));
        assertEquals(
                "[[9007199254740993], [1.5], [2]]",
                NaiveModel.rows(subject.scan(all)).toString());
    }

    @Test
    void aFewLateRowsDoNotWidenTheChunksAroundThem() {
        for (int from = 0; from < 600_000; from += 10_000) {
            subject.write(
                    "t",
                    BlockOps.concat(List.of(SampleReadings.block(from, 10_000), SampleReadings.block(from / 20, 20))));
        }
        subject.compact();
        assertTrue(read(ROW_IDS.and(compare(TIME, Op.EQUAL, START + 20 * Timestamps.MINUTE + 500))) <= 6);
        assertTrue(subject.report(grouped(seconds(300))).chunksSummarised() >= 12);
    }

    @Test
    void bucketsWithAnOffsetAreAnsweredFromSummaries() {
        Block rows = SampleReadings.block(0, 100_000);
        subject.write("t", rows);
        subject.compact();
        Fragment shifted = grouped(TimeBuckets.canonical(
                TIME,
                new Interval(0, 5 * Timestamps.MINUTE),
                ZoneId.of("Europe/Berlin"),
                new Interval(0, Timestamps.MINUTE)));

        assertEquals(0, subject.report(shifted).chunksScanned());
        NaiveModel.check(shifted, List.of(rows), subject.scan(shifted));
    }

    @Test
    void rowsThatComeOneAtATimeAreMergedInTheBackground() {
        load(0, 600, 1);
        await().atMost(Duration.ofMinutes(1)).until(() -> read(ROW_IDS) <= 4);
        subject.compact();
        assertInOrder(600, subject.scan(ROW_IDS));
        long streamed = subject.diskBytes();
        subject.store().dropTable(subject.database(), "t");
        load(0, 1, 600);
        subject.compact();
        assertTrue(streamed <= subject.diskBytes() + 3 * 4_096, streamed + " against " + subject.diskBytes());
    }

    @Test
    void scansSeeWholeCommitsWhileWritesAndCompactionGoOn() {
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            for (int from = 0; from < 250_000; from += 500) {
                subject.write("t", SampleReadings.block(from, 500));
            }
            subject.compact();
        });
        do {
            List<Block> seen = subject.scan(ROW_IDS);
            int rows = seen.stream().mapToInt(Block::rows).sum();
            assertEquals(0, rows % 500);
            assertInOrder(rows, seen);
        } while (!writer.isDone());
        writer.join();
        assertInOrder(250_000, subject.scan(ROW_IDS));
    }

    @Test
    void aStalledScanKeepsItsChunksThroughADropAndTheirSpaceComesBackAfterwards() {
        load(0, 5, 60_000);
        List<Block> seen = new ArrayList<>();
        subject.store().scan(subject.database(), ROW_IDS, new Cancellation(), block -> {
            subject.compact();
            subject.store().dropTable(subject.database(), "t");
            return seen.add(block);
        });
        assertInOrder(300_000, seen);
        await().atMost(Duration.ofMinutes(1)).until(() -> subject.diskBytes() < 100_000);
    }

    @Test
    void deletingGivesTheSpaceBackAtOnce() {
        load(0, 10, 10_000);
        subject.compact();
        long before = subject.diskBytes();
        subject.store().delete(subject.database(), "t", compare(ROW_ID, Op.LESS, 75_000L), List.of());
        assertTrue(subject.diskBytes() < before / 3, subject.diskBytes() + " of " + before);
    }

    @Test
    void longTextsAndRowsWithoutATimeAreCompactedToo() {
        for (int i = 0; i < 12; i++) {
            String[] texts = {i + "x".repeat(i == 5 ? 13 << 20 : 1 << 20)};
            Vector.Texts note = new Vector.Texts(ColumnType.TEXT, new int[1], texts, null);
            Vector.Longs id = new Vector.Longs(ColumnType.INT, new long[] {i}, null);
            subject.write("t", new Block(1, List.of("row_id", "note"), List.of(id, note)));
        }
        subject.compact();
        assertInOrder(12, subject.scan(ROW_IDS));
    }

    private void load(int from, int requests, int rowsEach) {
        IntStream.range(0, requests)
                .forEach(i -> subject.write("t", SampleReadings.block(from + i * rowsEach, rowsEach)));
    }

    private long read(Fragment fragment) {
        ScanReport report = subject.report(fragment);
        return report.chunksScanned() + report.chunksSummarised();
    }

    private static void assertInOrder(int rows, List<Block> rowIds) {
        long expected = 0;
        for (Block block : rowIds) {
            long[] ids = ((Vector.Longs) block.vectors().get(0)).values();
            for (int row = 0; row < block.rows(); row++) {
                assertEquals(expected++, ids[row]);
            }
        }
        assertEquals(rows, expected);
    }
}
