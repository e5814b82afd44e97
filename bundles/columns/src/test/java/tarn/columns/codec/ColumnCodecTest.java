package tarn.columns.codec;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

class ColumnCodecTest {
    private static final int[] SIZES = {0, 1, 2, 3, 13, 100, 511, 512, 513, 3_000};

    private final Random random = new Random(1);

    @Test
    void integersOfEveryWidthAndPatternComeBackExactly() {
        long[] edges = {Long.MIN_VALUE, Long.MAX_VALUE, 0, -1, 1L << 62};
        for (int rows : SIZES) {
            for (int shift = 0; shift < Long.SIZE; shift++) {
                int by = shift;
                assertRoundTrip(longs(rows, i -> random.nextLong() >> by, nulls(rows)), rows);
                assertRoundTrip(longs(rows, i -> random.nextLong() << by, nulls(rows)), rows);
                assertRoundTrip(longs(rows, i -> ((long) i << by) + random.nextInt(2), nulls(rows)), rows);
                assertRoundTrip(longs(rows, i -> i / (by + 1) * 1_000_003L, nulls(rows)), rows);
                assertRoundTrip(longs(rows, i -> i % (by + 1), nulls(rows)), rows);
                assertRoundTrip(longs(rows, i -> edges[random.nextInt(by % 5 + 1)], nulls(rows)), rows);
            }
        }
    }

    @Test
    void doublesComeBackBitForBit() {
        double[] edges = {-0.0, Double.MIN_VALUE, Double.MAX_VALUE, -Double.MAX_VALUE, 0.1 + 0.2, 1e-7, 1e13};
        for (int rows : SIZES) {
            for (int digits = 0; digits < 18; digits++) {
                double power = Math.pow(10, digits);
                int rarity = digits + 1;
                IntToDoubleFunction decimal = i -> Math.round(random.nextGaussian() * 1e4) / power;
                IntToDoubleFunction mixed =
                        i -> random.nextInt(rarity) == 0 ? edges[i % edges.length] : decimal.applyAsDouble(i);
                assertRoundTrip(doubles(rows, decimal, nulls(rows)), rows);
                assertRoundTrip(doubles(rows, mixed, nulls(rows)), rows);
                assertRoundTrip(doubles(rows, i -> random.nextGaussian() * power, nulls(rows)), rows);
                assertRoundTrip(doubles(rows, i -> random.nextFloat(), nulls(rows)), rows);
            }
        }
    }

    @Test
    void textComesBackExactlyEvenWithHalfASurrogatePair() {
        String[] dictionary = {"", "a", "ab", "abc", "café 温度", "café", "😀", "\ud83d", "\ud83dx", "?", "\0", "unused"};
        ByteWriter out = new ByteWriter();
        DictionaryCodec.write(out, dictionary, dictionary.length - 1);
        for (int i = 0; i < dictionary.length; i++) {
            assertEquals(
                    i < dictionary.length - 1 ? i : -1,
                    DictionaryCodec.indexOf(new ByteReader(out.toArray(), 0), dictionary[i]));
        }
        for (int rows : SIZES) {
            int[] codes = random.ints(rows, 0, dictionary.length - 1).toArray();
            assertRoundTrip(new Vector.Texts(ColumnType.TEXT, codes, dictionary, nulls(rows)), rows);
            assertRoundTrip(Vector.ofNulls(ColumnType.NUMERIC_TEXT, rows), rows);
        }
    }

    @Test
    void typicalColumnsTakeFewBitsARow() {
        int rows = 10_000;
        assertBitsAtMost(0.1, longs(rows, i -> 5_000 + i, null), rows);
        assertBitsAtMost(0.3, longs(rows, i -> 1_772_359_200_000_000L + i / 100 * 1_000_000L, null), rows);
        assertBitsAtMost(11.2, longs(rows, i -> i * 10_000L + random.nextInt(1_000), null), rows);
        assertBitsAtMost(14.2, doubles(rows, i -> random.nextInt(10_000) / 100.0, null), rows);
        assertBitsAtMost(55, doubles(rows, i -> 20 + random.nextDouble() * 30, null), rows);
        boolean[] sparse = new boolean[rows];
        IntStream.range(0, rows).forEach(row -> sparse[row] = random.nextInt(100) > 0);
        assertBitsAtMost(0.3, longs(rows, i -> random.nextInt(256), sparse), rows);
    }

    @Test
    void aStreamRoundTripsAndAnyTruncationIsDetected() throws IOException {
        byte[] bytes = twoBlocks();
        List<Block> blocks = new ArrayList<>();
        assertTrue(BlockCodec.readAll(new ByteArrayInputStream(bytes), blocks::add));
        assertEquals(List.of(3, 7), blocks.stream().map(Block::rows).toList());
        assertEquals(List.of("n"), blocks.get(0).names());
        assertEquals(4L, blocks.get(0).vectors().get(0).get(2));
        for (int length = 0; length < bytes.length; length++) {
            ByteArrayInputStream cut = new ByteArrayInputStream(bytes, 0, length);
            assertThrows(EOFException.class, () -> BlockCodec.readAll(cut, block -> true));
        }
    }

    @Test
    void damageAndNewerVersionsAreRefused() throws IOException {
        byte[] bytes = twoBlocks();
        bytes[14] ^= 1;
        assertTrue(failureOf(bytes).getMessage().contains("checksum"));
        bytes[0] = 2;
        assertEquals(ErrorCode.NEWER_FORMAT, failureOf(bytes).code());
    }

    private static TarnException failureOf(byte[] bytes) {
        return assertThrows(TarnException.class, () -> BlockCodec.read(new ByteArrayInputStream(bytes)));
    }

    private static byte[] twoBlocks() throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        BlockCodec.write(out, new Block(3, List.of("n"), List.of(longs(3, i -> 2L * i, null))));
        BlockCodec.write(out, new Block(7, List.of(), List.of()));
        BlockCodec.writeEnd(out);
        return out.toByteArray();
    }

    private boolean @Nullable [] nulls(int rows) {
        if (random.nextBoolean()) {
            return null;
        }
        double share = random.nextInt(6) / 5.0;
        boolean[] nulls = new boolean[rows];
        IntStream.range(0, rows).forEach(row -> nulls[row] = random.nextDouble() < share);
        return nulls;
    }

    private static Vector longs(int rows, IntToLongFunction value, boolean @Nullable [] nulls) {
        return new Vector.Longs(
                ColumnType.INT, IntStream.range(0, rows + 2).mapToLong(value).toArray(), nulls);
    }

    private static Vector doubles(int rows, IntToDoubleFunction value, boolean @Nullable [] nulls) {
        return new Vector.Doubles(
                IntStream.range(0, rows + 2).mapToDouble(value).toArray(), nulls);
    }

    private void assertRoundTrip(Vector vector, int rows) {
        EncodedVector stored = new EncodedVector(new ByteReader(VectorCodec.encode(vector, rows), 0));
        Vector decoded = stored.decodeAll(DictionaryCodec::read);
        assertEquals(vector.type(), decoded.type());
        for (int row = 0; row < rows; row++) {
            assertEquals(vector.get(row), decoded.get(row));
        }
        int rarity = 1 + random.nextInt(20);
        int[] some = IntStream.range(0, rows)
                .filter(row -> random.nextInt(rarity) == 0)
                .toArray();
        Vector taken = stored.decodeAt(some, some.length, DictionaryCodec::read);
        assertEquals(vector.type(), taken.type());
        for (int i = 0; i < some.length; i++) {
            assertEquals(vector.get(some[i]), taken.get(i));
        }
    }

    private static void assertBitsAtMost(double most, Vector vector, int rows) {
        double bits = VectorCodec.encode(vector, rows).length * 8.0 / rows;
        assertTrue(bits <= most, bits + " bits a row");
    }
}
