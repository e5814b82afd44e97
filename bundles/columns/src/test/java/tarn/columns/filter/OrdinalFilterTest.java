package tarn.columns.filter;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.EncodedVector;
import tarn.columns.codec.VectorCodec;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.testing.RandomFragments;
import tarn.columns.testing.RandomTables;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowBitmaps;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorBuilder;

class OrdinalFilterTest {
    private static final List<Op> COMPARISONS =
            List.of(Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_OR_EQUAL, Op.GREATER, Op.GREATER_OR_EQUAL);

    private final Random random = new Random(3);

    @Test
    void everyIndexSelectsTheSameRowsAsARowFilter() {
        RandomFragments fragments = new RandomFragments(random);
        int compared = 0;
        for (Block block : RandomTables.blocks(random, 30, 700)) {
            for (int i = 0; i < 150; i++) {
                compared += assertMatchesRowFilter(fragments.expr(ColumnType.BOOL, 1), block) ? 1 : 0;
            }
        }
        assertTrue(compared > 500);
    }

    @Test
    void everyValueOfAColumnIsAnExactBound() {
        double[] decimals = {-0.0, 0.0, 0.1, 0.3, -0.07, 21.5, 99_999.99};
        double[] full = {-0.0, 0.0, 0.1 + 0.2, -Double.MAX_VALUE, Double.MAX_VALUE, Double.MIN_VALUE, -1e-300};
        long[] whole = {Long.MIN_VALUE, Long.MAX_VALUE, 0, -1, 1L << 53, (1L << 53) + 1, 7};
        List<Vector> vectors = List.of(
                new Vector.Doubles(decimals, null, 2),
                new Vector.Doubles(full, null),
                new Vector.Longs(ColumnType.INT, whole, null),
                Vector.ofNulls(ColumnType.FLOAT, 7));
        for (Vector vector : vectors) {
            for (Vector bounds : vectors.subList(0, 3)) {
                for (int i = 0; i < 7 * COMPARISONS.size(); i++) {
                    Expr bound = new Expr.Literal(bounds.type(), bounds.get(i % 7));
                    Expr test = Expr.test(COMPARISONS.get(i / 7), new Expr.Ref("0", vector.type()), bound);
                    assertTrue(assertMatchesRowFilter(test, BlockOps.of(7, List.of(vector))));
                }
            }
        }
    }

    @Test
    void bitPackedIntegersOfEveryWidthAreComparedInPlace() {
        Expr column = new Expr.Ref("0", ColumnType.INT);
        for (int width = 1; width < 20; width++) {
            long base = List.of(0L, -77L, Long.MIN_VALUE, Long.MAX_VALUE - (1L << width) + 1)
                    .get(width % 4);
            long[] numbers = random.longs(1_030 + width, 0, (1L << width) - width % 3 / 2)
                    .map(n -> base + n)
                    .toArray();
            Block block = BlockOps.of(numbers.length, List.of(new Vector.Longs(ColumnType.INT, numbers, null)));
            for (int i = 0; i < 30; i++) {
                Expr bound = new Expr.Literal(ColumnType.INT, numbers[i] + i % 5 - 2);
                assertTrue(assertMatchesRowFilter(Expr.test(COMPARISONS.get(i % 6), column, bound), block));
            }
        }
    }

    @Test
    void deltaRunsAreComparedWithoutDecoding() {
        Expr column = new Expr.Ref("0", ColumnType.INT);
        for (long step : new long[] {1, 7, -3, 1L << 40, 1L << 58}) {
            for (long base : new long[] {0, Long.MAX_VALUE - 300}) {
                long[] numbers = LongStream.range(0, 2_000)
                        .map(row -> base + row % 450 * step)
                        .toArray();
                Vector vector = new Vector.Longs(ColumnType.INT, numbers, null);
                for (int i = 0; i < 60; i++) {
                    Expr bound = new Expr.Literal(ColumnType.INT, numbers[random.nextInt(450)] + i % 5 - 2);
                    assertTrue(assertMatchesRowFilter(
                            Expr.test(COMPARISONS.get(i % 6), column, bound), BlockOps.of(2_000, List.of(vector))));
                }
            }
        }
    }

    @Test
    void aColumnWithManyTextsIsSearchedByAnInvertedIndex() {
        VectorBuilder texts = new VectorBuilder(ColumnType.TEXT);
        random.ints(Character.MAX_VALUE, 0, 900).forEach(n -> texts.add(n < 20 ? null : "m" + n));
        Block block = BlockOps.of(texts.size(), List.of(texts.build()));
        assertInstanceOf(InvertedTextIndex.class, ColumnIndex.of(block.vectors().get(0), block.rows()));
        Expr column = new Expr.Ref("0", ColumnType.TEXT);
        for (Object text : List.of(
                "m1",
                "m20",
                "m899",
                Objects.requireNonNull(block.vectors().get(0).get(0)))) {
            Expr constant = new Expr.Literal(ColumnType.TEXT, text);
            assertTrue(assertMatchesRowFilter(Expr.test(Op.NOT_EQUAL, column, constant), block));
            assertTrue(assertMatchesRowFilter(
                    Expr.test(Op.IN, column, constant, new Expr.Literal(ColumnType.TEXT, "m500")), block));
        }
    }

    @Test
    void nearlySortedTimesAreSearchedByAMinMaxIndex() {
        long[] times = LongStream.range(0, 3_001)
                .map(row -> row * 10 + random.nextInt(900))
                .toArray();
        Block block = BlockOps.of(times.length, List.of(new Vector.Longs(ColumnType.TIMESTAMP, times, null)));
        assertInstanceOf(MinMaxIndex.class, ColumnIndex.of(block.vectors().get(0), block.rows()));
        for (int i = 0; i < 300; i++) {
            Expr bound = new Expr.Literal(ColumnType.TIMESTAMP, times[random.nextInt(times.length)]);
            assertTrue(assertMatchesRowFilter(
                    Expr.test(COMPARISONS.get(i % 6), new Expr.Ref("0", ColumnType.TIMESTAMP), bound), block));
        }
    }

    /** Checks every kind of ordinal column. Returns false if an {@link OrdinalFilter} cannot test the condition. */
    private boolean assertMatchesRowFilter(Expr condition, Block block) {
        OrdinalFilter filter = OrdinalFilter.of(condition);
        if (filter == null) {
            return false;
        }
        Vector column = ExpressionEvaluator.evaluate(filter.column(), block);
        OrdinalColumn inPlace =
                new EncodedVector(new ByteReader(VectorCodec.encode(column, block.rows()), 0)).asOrdinalColumn();
        int[] expected = rows(new RowFilter(condition).select(block));
        for (OrdinalColumn form : Stream.concat(
                        Stream.of(new BitSlicedIndex(column, block.rows()), ColumnIndex.of(column, block.rows())),
                        Stream.ofNullable(inPlace))
                .toList()) {
            long[] bitmap = RowBitmaps.allRows(block.rows());
            filter.narrow(form, bitmap);
            assertArrayEquals(expected, rows(new RowFilter(null).select(block, bitmap)), condition::toString);
            assertEquals(expected.length, RowBitmaps.count(bitmap));

            int lone = random.nextInt(block.rows());
            Arrays.fill(bitmap, 0);
            bitmap[lone / Long.SIZE] = 1L << lone;
            filter.narrow(form, bitmap);
            assertEquals(Arrays.binarySearch(expected, lone) < 0, RowBitmaps.isEmpty(bitmap), condition::toString);
        }
        return true;
    }

    private static int[] rows(RowSelection selection) {
        return Arrays.copyOf(selection.rows(), selection.count());
    }
}
