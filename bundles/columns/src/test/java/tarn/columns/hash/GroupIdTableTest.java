package tarn.columns.hash;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.VectorBuilder;

class GroupIdTableTest {
    private static final int ROWS = 5_000;

    /** "Aa" and "BB" have the same hash code, and so has the longer third. */
    private static final String[] TEXTS = {"Aa", "BB", "\0Aa", "pump"};

    @Test
    void groupsAreNumberedInOrderOfArrivalHoweverManyThereAre() {
        Random random = new Random(1);
        Map<List<?>, Integer> expected = new HashMap<>();
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            GroupIdTable table = new GroupIdTable(
                    List.of(new Expr.Ref("n", ColumnType.INT), new Expr.Ref("t", ColumnType.TEXT)), memory);
            for (int block = 0; block < 40; block++) {
                VectorBuilder numbers = new VectorBuilder(ColumnType.INT);
                VectorBuilder texts = new VectorBuilder(ColumnType.TEXT);
                for (int row = 0; row < ROWS; row++) {
                    numbers.add(random.nextInt(1_000) == 0 ? null : random.nextLong(100_000) * 1_000_003);
                    texts.add(TEXTS[random.nextInt(TEXTS.length)]);
                }
                List<Vector> keys = List.of(numbers.build(), texts.build());
                int[] groups = new int[ROWS];

                table.assignGroups(keys::get, ROWS, groups);

                for (int row = 0; row < ROWS; row++) {
                    List<?> key =
                            Arrays.asList(keys.get(0).get(row), keys.get(1).get(row));
                    assertEquals(expected.computeIfAbsent(key, added -> expected.size()), groups[row]);
                }
            }
        }
    }
}
