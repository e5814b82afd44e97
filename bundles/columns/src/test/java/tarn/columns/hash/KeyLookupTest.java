package tarn.columns.hash;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

class KeyLookupTest {
    private static final int ROWS = 20_000;

    static Stream<Named<LongUnaryOperator>> distributions() {
        return Stream.of(
                Named.of("consecutive", n -> n - 50),
                Named.of("times", n -> 1_772_359_200_000_000L + n * 10_007),
                Named.of("crowded, with one far off", n -> n == 0 ? Long.MAX_VALUE : n * 8),
                Named.of("all over the range", n -> n * 0x9E3779B97F4A7C15L),
                Named.of("repeated", n -> n / 40 * 1_000_003));
    }

    @ParameterizedTest
    @MethodSource("distributions")
    void rowsFindTheIdOfTheRowsWithTheirKeysAndNoOther(LongUnaryOperator distribution) {
        checkLookup(LongStream.range(0, ROWS).map(distribution), probes(distribution));
        checkLookup(
                LongStream.range(0, ROWS).map(distribution).sorted(),
                probes(distribution).sorted());
        checkLookup(LongStream.range(0, ROWS).map(distribution).sorted(), probes(distribution));
        checkLookup(
                probes(distribution),
                LongStream.range(0, ROWS).map(distribution).sorted());
    }

    private static LongStream probes(LongUnaryOperator distribution) {
        return new Random(2).longs(ROWS, -100, 2 * ROWS).map(distribution);
    }

    private static void checkLookup(LongStream numbers, LongStream wanted) {
        Random random = new Random(1);
        List<Vector> built = keys(numbers, random);
        List<Vector> probed = keys(wanted, random);
        KeyLookup lookup = new KeyLookup(built, ROWS, key -> false);
        Map<List<?>, Integer> idOfKey = new HashMap<>();
        for (int row = 0; row < ROWS; row++) {
            int id = lookup.rowIds()[row];
            assertEquals(id, idOfKey.computeIfAbsent(keyOf(built, row), key -> id));
            assertTrue(id >= 0 && id < lookup.size());
        }
        Set<Integer> used = new HashSet<>(idOfKey.values());
        assertEquals(idOfKey.size(), used.size());
        int[] found = lookup.find(probed, ROWS);
        for (int row = 0; row < ROWS; row++) {
            assertEquals(idOfKey.getOrDefault(keyOf(probed, row), -1), used.contains(found[row]) ? found[row] : -1);
        }
    }

    private static List<Vector> keys(LongStream numbers, Random random) {
        String[] tags = {"pump", "fan", "valve"};
        return List.of(
                new Vector.Longs(ColumnType.INT, numbers.toArray(), null),
                new Vector.Texts(
                        ColumnType.TEXT, random.ints(ROWS, 0, tags.length).toArray(), tags, null));
    }

    private static List<?> keyOf(List<Vector> keys, int row) {
        return keys.stream().map(key -> key.get(row)).toList();
    }
}
