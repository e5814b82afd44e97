package tarn.columns.aggregate;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.columns.testing.TestBlocks.run;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.TarnException;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.testing.NaiveModel;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorOps;

class SumAccumulatorTest {
    @Test
    void shortDecimalsAddUpExactly() {
        assertEquals(0.3, total(Aggregate.Kind.SUM, floats(0.1, 0.2)));
        assertEquals(0.15, total(Aggregate.Kind.AVG, floats(0.1), floats(0.2)));
        assertEquals(
                1e-9, total(Aggregate.Kind.SUM, floats(999_999_999_999_999.0, 1e-9), floats(-999_999_999_999_999.0)));
    }

    @Test
    void theResultDoesNotDependOnHowRowsAreSplit() {
        for (int seed = 0; seed < 100; seed++) {
            Random random = new Random(seed);
            boolean onlyShort = seed % 2 == 0;
            List<Double> values = new ArrayList<>();
            BigDecimal exact = BigDecimal.ZERO;
            for (int i = 0; i < 300; i++) {
                BigDecimal number = onlyShort || random.nextBoolean()
                        ? BigDecimal.valueOf(random.nextLong() >> random.nextInt(15, 64), random.nextInt(10))
                        : new BigDecimal(random.nextGaussian());
                values.add(number.doubleValue());
                exact = exact.add(number);
            }
            for (int split = 0; split < 4; split++) {
                Collections.shuffle(values, random);
                double[] all = values.stream().mapToDouble(value -> value).toArray();
                int cut = random.nextInt(all.length);
                Vector head = floats(Arrays.copyOf(all, cut + 1));
                Vector tail = floats(Arrays.copyOfRange(all, cut + 1, all.length));
                assertEquals(exact.doubleValue(), total(Aggregate.Kind.SUM, head, tail), "seed " + seed);
            }
        }
    }

    @Test
    void aMixOfShortAndOtherSmallValuesAddsUpAsEachWouldAlone() {
        Random random = new Random(1);
        double[] values = new double[20_000];
        Arrays.setAll(values, i -> random.nextInt(10_000) / 100.0 - random.nextInt(1_000) / 10.0);
        BigDecimal exact = Arrays.stream(values)
                .mapToObj(value -> ShortDecimals.scaleOf(value) == ShortDecimals.NOT_SHORT
                        ? new BigDecimal(value)
                        : BigDecimal.valueOf(value))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
        assertEquals(exact.doubleValue(), total(Aggregate.Kind.SUM, floats(values)));
    }

    @Test
    void integersMayOverflowOnTheWayButNotAtTheEnd() {
        Vector huge = new Vector.Longs(ColumnType.INT, new long[] {Long.MAX_VALUE, Long.MAX_VALUE, 5}, null);
        Vector back = new Vector.Longs(ColumnType.INT, new long[] {-Long.MAX_VALUE, -Long.MAX_VALUE}, null);

        assertEquals(5L, total(Aggregate.Kind.SUM, huge, back));
        assertEquals(0x1p64 / 3, total(Aggregate.Kind.AVG, huge));
        assertTrue(assertThrows(TarnException.class, () -> total(Aggregate.Kind.SUM, huge))
                .getMessage()
                .contains("overflow"));
    }

    @Test
    void aFloatSumThatOverflowsIsAnError() {
        TarnException failure =
                assertThrows(TarnException.class, () -> total(Aggregate.Kind.SUM, floats(1e308, 1e308)));

        assertTrue(failure.getMessage().contains("Float overflow"), failure.getMessage());
    }

    private static Vector floats(double... values) {
        return new Vector.Doubles(values, null, ShortDecimals.scaleOf(values, values.length));
    }

    /** Aggregates each vector separately, as separate nodes would, and merges the partial rows. */
    private static @Nullable Object total(Aggregate.Kind kind, Vector... parts) {
        Fragment.Group group =
                new Fragment.Group(List.of(), List.of(new Aggregate(kind, new Expr.Ref("0", parts[0].type()), null)));
        List<Block> partials = new ArrayList<>();
        for (Vector part : parts) {
            int rows = part instanceof Vector.Doubles doubles ? doubles.values().length : VectorOps.longs(part).length;
            partials.addAll(run(new Fragment("t", null, group), List.of(BlockOps.of(rows, List.of(part)))));
        }
        return NaiveModel.merged(group, partials).get(0).vectors().get(0).get(0);
    }
}
