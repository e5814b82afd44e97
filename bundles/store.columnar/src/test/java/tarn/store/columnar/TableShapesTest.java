package tarn.store.columnar;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.api.store.Write;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.testing.NaiveModel;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

class TableShapesTest {
    @RegisterExtension
    final ColumnarStoreFixture subject = new ColumnarStoreFixture(false);

    @Test
    void aTableOfFifteenHundredSparseColumnsKeepsEveryValue() {
        List<String> names = IntStream.range(0, 1_500).mapToObj(i -> "c" + i).toList();
        List<Vector> vectors = new ArrayList<>();
        for (int column = 0; column < names.size(); column++) {
            VectorBuilder values = new VectorBuilder(ColumnType.FLOAT);
            values.addNulls(column % 600);
            values.addDouble(column / 7.0);
            values.addNulls(599 - column % 600);
            vectors.add(values.build());
        }
        Block block = new Block(600, names, vectors);
        IntStream.range(0, 4).forEach(i -> subject.write("t", block));
        subject.compact();
        subject.restart();
        List<Expr> all = block.schema().columns().stream().map(Expr::column).toList();
        Fragment sums = aggregates(Aggregate.Kind.SUM, all.subList(1_490, 1_500));
        NaiveModel.check(sums, List.of(block, block, block, block), subject.scan(sums));
    }

    @Test
    void tenThousandTablesAreKeptApart() {
        List<Write> writes = IntStream.range(0, 10_000)
                .mapToObj(i -> new Block(1, List.of("n"), List.of(VectorOps.constant(ColumnType.INT, i, 1))))
                .map(block -> new Write(
                        "t" + block.vectors().get(0).get(0), block.schema(), Rows.of(List.of(block)), List.of(), null))
                .toList();
        subject.store().write(subject.database(), writes);
        subject.restart();
        assertEquals(10_000, subject.store().tables(subject.database()).size());
        Fragment.Select all = new Fragment.Select(List.of(new Expr.Ref("n", ColumnType.INT)), List.of(), 10);
        assertEquals(List.of(List.of(9_876L)), NaiveModel.rows(subject.scan(new Fragment("t9876", null, all))));
    }

    @Test
    void oneOfAHundredThousandTagsIsFound() {
        VectorBuilder tags = new VectorBuilder(ColumnType.TEXT);
        IntStream.range(0, 200_000).forEach(i -> tags.addText("sensor-" + i * 7L % 100_000));
        Block block = new Block(200_000, List.of("device"), List.of(tags.build()));
        subject.write("t", block);
        subject.compact();
        Fragment one = aggregates(Aggregate.Kind.COUNT, List.of(SampleReadings.DEVICE))
                .and(SampleReadings.compare(SampleReadings.DEVICE, Op.EQUAL, "sensor-777"));
        assertEquals(List.of(List.of(2L)), results(one));
        assertEquals(
                List.of(List.of(100_000L)),
                results(aggregates(Aggregate.Kind.COUNT_DISTINCT, List.of(SampleReadings.DEVICE))));
    }

    /** The smallest cache has no room for their common dictionary, and the next loses it partway. */
    @ParameterizedTest
    @ValueSource(longs = {100_000, 8_000_000, 64_000_000})
    void manyTagsAreGroupedAlikeWhateverRoomTheCacheHas(long cacheBytes) {
        subject.restart(cacheBytes);
        Random random = new Random(5);
        Fragment byDevice = SampleReadings.grouped(SampleReadings.DEVICE)
                .and(SampleReadings.compare(SampleReadings.VALUE, Op.GREATER, 0.5));
        List<Block> expected = new ArrayList<>();
        for (int write = 0; write < 3; write++) {
            VectorBuilder tags = new VectorBuilder(ColumnType.TEXT);
            random.ints(20_000, 0, 12_000 + 6_000 * write).forEach(n -> tags.add(n < 9 ? null : "sensor-" + n));
            Vector values = new Vector.Doubles(
                    random.ints(tags.size(), 0, 8).asDoubleStream().toArray(), null);
            Block block = new Block(tags.size(), List.of("device", "value"), List.of(tags.build(), values));
            subject.write("t", block);
            try (FragmentRunner runner = new FragmentRunner(byDevice, expected::add)) {
                runner.accept(block);
                runner.finish();
            }
            Set<?> groups = Set.copyOf(NaiveModel.rows(NaiveModel.merged((Fragment.Group) byDevice.shape(), expected)));
            assertEquals(groups, Set.copyOf(results(byDevice)));
        }
    }

    @Test
    void aLongTableIsSearchedByTimeFromEitherEndAndInTheMiddle() {
        int rows = 1_000_000;
        long[] times = LongStream.range(0, rows)
                .map(row -> SampleReadings.START + row * 4_000)
                .toArray();
        subject.write(
                "t",
                new Block(rows, List.of("timestamp"), List.of(new Vector.Longs(ColumnType.TIMESTAMP, times, null))));
        subject.compact();
        for (boolean latestFirst : List.of(true, false)) {
            Fragment ordered = new Fragment(
                    "t",
                    null,
                    new Fragment.Select(
                            List.of(SampleReadings.TIME), List.of(new Sort(0, latestFirst, false)), 600_000));
            long[] found = ((Vector.Longs)
                            BlockOps.concat(subject.scan(ordered)).vectors().get(0))
                    .values();
            assertArrayEquals(
                    IntStream.range(0, 600_000)
                            .mapToLong(i -> times[latestFirst ? rows - 1 - i : i])
                            .toArray(),
                    found);
        }
        Fragment middle = aggregates(Aggregate.Kind.COUNT, List.of(SampleReadings.TIME))
                .and(SampleReadings.compare(SampleReadings.TIME, Op.GREATER_OR_EQUAL, times[7]))
                .and(SampleReadings.compare(SampleReadings.TIME, Op.LESS, times[rows - 3]));
        assertEquals(List.of(List.of(rows - 10L)), results(middle));
        assertTrue(subject.report(middle).chunksSummarised() > 32);
    }

    @Test
    void numbersWhoseSumOverflowsAreStoredAllTheSame() {
        List<Vector> vectors = List.of(
                VectorOps.constant(ColumnType.FLOAT, Double.MAX_VALUE, 5_000),
                VectorOps.constant(ColumnType.INT, Long.MAX_VALUE, 5_000));
        Block block = new Block(5_000, List.of("real", "whole"), vectors);
        subject.write("t", block);
        List<Expr> both = block.schema().columns().stream().map(Expr::column).toList();
        assertEquals(List.of(List.of(Double.MAX_VALUE, Long.MAX_VALUE)), results(aggregates(Aggregate.Kind.MIN, both)));
        assertEquals(List.of(List.of(0x1p63)), results(aggregates(Aggregate.Kind.AVG, both.subList(1, 2))));
    }

    private List<?> results(Fragment fragment) {
        return NaiveModel.rows(NaiveModel.merged((Fragment.Group) fragment.shape(), subject.scan(fragment)));
    }

    private static Fragment aggregates(Aggregate.Kind kind, List<Expr> columns) {
        List<Aggregate> aggregates = columns.stream()
                .map(column -> new Aggregate(kind, column, null))
                .toList();
        return new Fragment("t", null, new Fragment.Group(List.of(), aggregates));
    }
}
