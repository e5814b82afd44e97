package tarn.columns.hash;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.columns.memory.MemoryBudget;

class PairIdTableTest {
    private static final int ROWS = 500;

    /** Both sides gain ids with each block, so the grid grows, widens and, if they gain many, is given up. */
    @ParameterizedTest
    @CsvSource({"5, 0", "1, 1", "9, 9", "200, 200"})
    void pairsAreNumberedInOrderOfArrival(int newLefts, int newRights) {
        Random random = new Random(1);
        Map<Long, Integer> expected = new HashMap<>();
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            PairIdTable table = new PairIdTable(memory);
            for (int block = 1; block <= 60; block++) {
                int leftCount = block * newLefts;
                int rightCount = 3 + block * newRights;
                int[] lefts = random.ints(ROWS, 0, leftCount).toArray();
                int[] rights = random.ints(ROWS, 0, rightCount).toArray();
                int[] ids = lefts.clone();

                table.assignIds(ids, leftCount, rights, rightCount, ROWS);

                for (int row = 0; row < ROWS; row++) {
                    long pair = LongIdTable.pair(lefts[row], rights[row]);
                    assertEquals(expected.computeIfAbsent(pair, added -> expected.size()), ids[row]);
                    assertEquals(pair, table.pair(ids[row]));
                }
                assertEquals(expected.size(), table.size());
            }
        }
    }
}
