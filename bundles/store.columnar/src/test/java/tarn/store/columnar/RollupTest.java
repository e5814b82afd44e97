package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.store.columnar.SampleReadings.COUNT;
import static tarn.store.columnar.SampleReadings.DEVICE;
import static tarn.store.columnar.SampleReadings.START;
import static tarn.store.columnar.SampleReadings.TIME;
import static tarn.store.columnar.SampleReadings.VALUE;
import static tarn.store.columnar.SampleReadings.compare;
import static tarn.store.columnar.SampleReadings.grouped;
import static tarn.store.columnar.SampleReadings.seconds;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.filter.RowFilter;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.testing.NaiveModel;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** No chunk here has a summary by device: there are too many devices, and the values are sparse. */
class RollupTest {
    private static final int ROWS_AN_HOUR = 18_000;
    private static final int DEVICES = 300;

    /** A table this wide has chunks of a quarter of an hour. */
    private static final Schema UNUSED = new Schema(IntStream.range(0, 140)
            .mapToObj(i -> new Column("unused" + i, ColumnType.TEXT))
            .toList());

    private static final List<Fragment> QUERIES = List.of(
            grouped(DEVICE),
            grouped(seconds(3_600), DEVICE),
            grouped(seconds(3_600)).and(compare(DEVICE, Op.EQUAL, "d17")),
            grouped(DEVICE).and(compare(DEVICE, Op.NOT_EQUAL, "d17")),
            of(List.of(), COUNT, new Aggregate(Aggregate.Kind.COUNT_DISTINCT, DEVICE, null)),
            of(List.of(DEVICE), new Aggregate(Aggregate.Kind.MAX, TIME, null)));

    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    private final Random random = new Random(1);
    private final List<Block> rows = new ArrayList<>();

    @Test
    void manyTagsAndSparseValuesAreAnsweredFromRollupsAfterARestartToo() {
        load(0, 4);
        subject.restart();
        assertAnswered(4);
    }

    @Test
    void aRollupGrowsWithItsHourAndLeavesNoOlderOneBehind() {
        load(0, 3);
        int before = subject.rollups("t").size();
        load(3, 5);
        assertAnswered(4);
        assertEquals(before + 2, subject.rollups("t").size());
        subject.store().dropTable(subject.database(), "t");
        subject.compact();
        assertTrue(subject.diskBytes() < 100_000);
    }

    @Test
    void monthsOfRowsAreRolledUpTogetherAndAgainAfterTheOldestGo() {
        IntStream.of(0, 1, 24, 25, 500, 501, 1_000, 1_001, 1_500, 1_501).forEach(hour -> load(hour, hour + 1));
        assertEquals(24, longestRollup());
        assertAnswered(4);
        long cutoff = START + Timestamps.HOUR;
        subject.store().delete(subject.database(), "t", compare(TIME, Op.LESS, cutoff), List.of());
        rows.remove(0);
        subject.compact();
        assertEquals(20, longestRollup());
        assertAnswered(4);
    }

    @Test
    void deletedRowsLeaveTheRollupsAtOnce() {
        load(0, 4);
        long cutoff = START + 70 * Timestamps.MINUTE;
        subject.store().delete(subject.database(), "t", compare(TIME, Op.LESS, cutoff), List.of());
        rows.replaceAll(new RowFilter(compare(TIME, Op.GREATER_OR_EQUAL, cutoff))::apply);
        assertAnswered(Integer.MAX_VALUE);
        subject.restart();
        subject.store().schema(subject.database(), "t");
        subject.compact();
        assertAnswered(4);
    }

    @Test
    void aFileOfVersionOneAnswersAndGetsItsRollups() throws SQLException {
        load(0, 4);
        subject.downgrade(1);
        assertAnswered(Integer.MAX_VALUE);
        subject.compact();
        subject.restart();
        assertFalse(subject.rollups("t").isEmpty());
        assertAnswered(4);
        try (Connection other = subject.connect();
                Statement statement = other.createStatement();
                ResultSet version = statement.executeQuery("PRAGMA user_version")) {
            assertEquals(4, version.getInt(1));
        }
    }

    @Test
    void aRollupTooLargeForTheHeapIsSkipped() {
        load(0, 4);
        long limit = MemoryBudget.limit();
        MemoryBudget.setLimit(100_000);
        try {
            Fragment one = QUERIES.get(2);
            assertEquals(expected(one), results(one, subject.scan(one)));
            assertEquals(0, subject.report(one).chunksSummarised());
        } finally {
            MemoryBudget.setLimit(limit);
        }
    }

    @Test
    void aRollupWaitsWhileQueriesNeedTheMemoryAndIsThenMadeInFull() {
        try (MemoryBudget.Reservation query = MemoryBudget.reserve()) {
            query.grow(MemoryBudget.limit() / 2);
            load(0, 4);
            assertEquals(List.of(), subject.rollups("t"));
        }
        subject.compact();
        assertAnswered(4);
    }

    @Test
    void aSumThatOverflowsCostsOnlyTheRollup() {
        load(0, 1);
        Block huge = hour(1);
        List<Vector> vectors = new ArrayList<>(huge.vectors());
        vectors.set(2, VectorOps.constant(ColumnType.FLOAT, Double.MAX_VALUE, huge.rows()));
        write(new Block(huge.rows(), huge.names(), vectors));
        load(2, 4);
        Fragment greatest = of(List.of(DEVICE), COUNT, new Aggregate(Aggregate.Kind.MAX, VALUE, null));
        assertEquals(expected(greatest), results(greatest, subject.scan(greatest)));
    }

    private int longestRollup() {
        return subject.rollups("t").stream()
                .mapToInt(rollup -> rollup.chunks().size())
                .max()
                .orElse(0);
    }

    private void load(int fromHour, int toHour) {
        IntStream.range(fromHour, toHour).forEach(hour -> write(hour(hour)));
        subject.compact();
    }

    private void write(Block block) {
        rows.add(block);
        subject.write("t", block.schema().merge(UNUSED), Rows.of(List.of(block)));
    }

    private Block hour(int hour) {
        VectorBuilder times = new VectorBuilder(ColumnType.TIMESTAMP);
        VectorBuilder devices = new VectorBuilder(ColumnType.TEXT);
        VectorBuilder values = new VectorBuilder(ColumnType.FLOAT);
        for (int row = 0; row < ROWS_AN_HOUR; row++) {
            times.addLong(START + hour * Timestamps.HOUR + row * (Timestamps.HOUR / ROWS_AN_HOUR));
            devices.add(row % 1_000 == 0 ? null : "d" + random.nextInt(DEVICES));
            values.add(random.nextInt(5) == 0 ? (Object) random.nextGaussian() : null);
        }
        return new Block(
                ROWS_AN_HOUR,
                List.of("timestamp", "device", "value"),
                List.of(times.build(), devices.build(), values.build()));
    }

    private void assertAnswered(int mostScanned) {
        for (Fragment query : QUERIES) {
            assertEquals(expected(query), results(query, subject.scan(query)), query::toString);
            assertTrue(subject.report(query).chunksScanned() <= mostScanned, query + " " + subject.report(query));
        }
    }

    private Set<?> expected(Fragment query) {
        List<Block> partials = new ArrayList<>();
        try (FragmentRunner runner = new FragmentRunner(query, partials::add)) {
            rows.forEach(runner::accept);
            runner.finish();
        }
        return results(query, partials);
    }

    private static Set<?> results(Fragment query, List<Block> partials) {
        return Set.copyOf(NaiveModel.rows(NaiveModel.merged((Fragment.Group) query.shape(), partials)));
    }

    private static Fragment of(List<Expr> keys, Aggregate... aggregates) {
        return new Fragment("t", null, new Fragment.Group(keys, List.of(aggregates)));
    }
}
