package tarn.query.functions.percentile;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.function.MovingAccumulator;
import tarn.api.function.Overload;
import tarn.api.function.SqlFunction;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.Accumulators;
import tarn.columns.aggregate.HashAggregation;
import tarn.columns.aggregate.SpillingAggregation;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.spill.SpillSpace;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorOps;

/** Percentiles against a sorted array, computed in parts and merged. */
class PercentileFunctionsTest {
    private static final int BLOCK_ROWS = 3_000;
    private static final Expr VALUE = new Expr.Ref("0", ColumnType.FLOAT);

    private static Aggregate call(SqlFunction function, Expr... inputs) {
        return new Aggregate(
                Aggregate.Kind.FUNCTION,
                List.of(inputs),
                new Overload(function, function.signatures().get(0)));
    }

    private static Aggregate exact(double fraction) {
        return call(
                new ContinuousPercentileFunction(),
                VALUE,
                new Expr.Literal(ColumnType.BOOL, false),
                new Expr.Literal(ColumnType.FLOAT, fraction));
    }

    private static Aggregate approximate(double fraction) {
        return call(new ApproximatePercentileFunction(), VALUE, new Expr.Literal(ColumnType.FLOAT, fraction));
    }

    private static double[] sample(String kind, int count) {
        Random random = new Random(count);
        int[] level = {-500};
        DoubleSupplier next = switch (kind) {
            case "mains" -> () -> random.nextInt(10_000) == 0 ? 1e9 : 230 + random.nextGaussian();
            case "logNormal" -> () -> Math.exp(2 * random.nextGaussian());
            case "signed" -> random::nextGaussian;
            case "tenths" -> () -> random.nextInt(-300, 600) / 10.0;
            case "drifting" -> () -> (level[0] += random.nextInt(-1, 3)) / 100.0;
            case "spiky" -> () -> random.nextInt(4_000) == 0 ? random.nextInt(1_000_000) / 100.0 : random.nextInt(50);
            default -> () -> random.nextInt(10) < 6 ? 0 : random.nextDouble();
        };
        return DoubleStream.generate(next).limit(count).toArray();
    }

    private static double compute(Aggregate aggregate, double[] values, int parts) {
        Fragment.Group shape = new Fragment.Group(List.of(), List.of(aggregate));
        List<Block> result = new ArrayList<>();
        try (SpillingAggregation merged = new SpillingAggregation(shape, new Cancellation())) {
            for (int part = 0; part < parts; part++) {
                double[] own =
                        Arrays.copyOfRange(values, part * values.length / parts, (part + 1) * values.length / parts);
                try (HashAggregation partial = new HashAggregation(shape)) {
                    for (int from = 0; from < own.length; from += BLOCK_ROWS) {
                        double[] block = Arrays.copyOfRange(own, from, Math.min(own.length, from + BLOCK_ROWS));
                        int scale = ShortDecimals.scaleOf(block, block.length);
                        partial.add(BlockOps.of(block.length, List.of(new Vector.Doubles(block, null, scale))));
                    }
                    partial.pushPartials(block -> {
                        merged.merge(block);
                        return true;
                    });
                }
            }
            merged.pushResults(result::add);
        }
        return VectorOps.doubles(result.get(0).vectors().get(0))[0];
    }

    private static double bySorting(double[] sorted, double fraction) {
        double position = fraction * (sorted.length - 1);
        double low = sorted[(int) position];
        return low + (position - Math.floor(position)) * (sorted[(int) Math.ceil(position)] - low);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mains", "signed", "tenths", "drifting", "spiky", "mostlyZero"})
    void theExactPercentileIsThatOfTheSortedValues(String kind) {
        for (int count : List.of(1, 2, 77, 5_000, 140_000)) {
            double[] values = sample(kind, count);
            double[] sorted = DoubleStream.of(values).sorted().toArray();
            for (double fraction : List.of(0.0, 0.01, 0.5, 0.875, 1.0)) {
                assertEquals(
                        bySorting(sorted, fraction), compute(exact(fraction), values, 2), count + " at " + fraction);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"mains", "logNormal", "signed", "tenths", "mostlyZero"})
    void theApproximationIsWithinAThousandthOfTheRankHoweverTheRowsAreDealt(String kind) {
        double[] values = sample(kind, 100_000);
        double[] sorted = DoubleStream.of(values).sorted().toArray();
        for (double fraction : List.of(0.01, 0.5, 0.99)) {
            double estimate = compute(approximate(fraction), values, 1);
            assertTrue(
                    estimate >= bySorting(sorted, fraction - 0.001) && estimate <= bySorting(sorted, fraction + 0.001),
                    estimate + " at " + fraction);
            assertEquals(estimate, compute(approximate(fraction), sorted, 7));
        }
        assertEquals(sorted[sorted.length - 1], compute(approximate(1), values, 3));
    }

    @Test
    void eachOfSeveralLargeGroupsGetsItsOwnPercentile() {
        double[] values = sample("signed", 600_000);
        long[] keys = LongStream.range(0, values.length).map(row -> row % 3).toArray();
        List<Block> result = new ArrayList<>();
        try (HashAggregation groups = new HashAggregation(
                new Fragment.Group(List.of(new Expr.Ref("1", ColumnType.INT)), List.of(exact(0.5))))) {
            groups.add(BlockOps.of(
                    values.length,
                    List.of(new Vector.Doubles(values, null), new Vector.Longs(ColumnType.INT, keys, null))));
            groups.pushResults(result::add);
        }
        for (int key = 0; key < 3; key++) {
            double[] own = IntStream.iterate(key, row -> row < values.length, row -> row + 3)
                    .mapToDouble(row -> values[row])
                    .sorted()
                    .toArray();
            assertEquals(bySorting(own, 0.5), result.get(0).vectors().get(1).get(key));
        }
    }

    @Test
    void aMovingPercentileFollowsItsFrame() {
        double[] values = sample("tenths", 500);
        List<Vector> inputs = List.of(new Vector.Doubles(values, null));
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            MovingAccumulator moving = Accumulators.of(exact(0.25), memory).newMovingAccumulator();
            for (int row = 0; row < values.length; row++) {
                moving.add(inputs, row, row + 1);
                moving.remove(inputs, Math.max(0, row - 10), Math.max(0, row - 9));
                moving.record();
            }
            Vector results = moving.results();
            for (int row = 0; row < values.length; row++) {
                double[] frame = Arrays.stream(values, Math.max(0, row - 9), row + 1)
                        .sorted()
                        .toArray();
                assertEquals(bySorting(frame, 0.25), results.get(row));
            }
        }
    }

    @Test
    void oneGroupThatOutgrowsMemoryIsFinishedOnDisk() {
        double[] values = sample("signed", 60_000);
        long limit = MemoryBudget.limit();
        MemoryBudget.setLimit(400 << 10);
        try {
            assertEquals(bySorting(DoubleStream.of(values).sorted().toArray(), 0.3), compute(exact(0.3), values, 20));
        } finally {
            MemoryBudget.setLimit(limit);
        }
        assertEquals(0, SpillSpace.usedBytes());
    }

    @Test
    void aSensorThatGetsStuckAfterManyDistinctReadingsNeedsNoMoreMemory() {
        double[] values = sample("signed", 300_000);
        Arrays.fill(values, 200_000, 250_000, 0);
        Arrays.fill(values, 250_000, 300_000, 1);
        double[] sorted = DoubleStream.of(values).sorted().toArray();
        long limit = MemoryBudget.limit();
        MemoryBudget.setLimit(12 << 20);
        try {
            for (double fraction : List.of(0.0, 0.2, 0.4, 0.6, 0.8, 0.95, 1.0)) {
                assertEquals(bySorting(sorted, fraction), compute(exact(fraction), values, 6));
            }
        } finally {
            MemoryBudget.setLimit(limit);
        }
    }

    @Test
    void aPercentageIsRefusedWithAnExample() {
        assertTrue(assertThrows(TarnException.class, () -> compute(exact(95), new double[] {1}, 1))
                .getMessage()
                .contains("0.95"));
    }
}
