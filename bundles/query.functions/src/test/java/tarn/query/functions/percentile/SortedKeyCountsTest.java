package tarn.query.functions.percentile;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tarn.columns.memory.MemoryBudget;

class SortedKeyCountsTest {
    @Test
    void findsEveryRankWhileAFrameGrowsDriftsAndEmpties() {
        Random random = new Random(1);
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            SortedKeyCounts counts = new SortedKeyCounts(memory);
            Deque<Long> frame = new ArrayDeque<>();
            List<Long> sorted = new ArrayList<>();
            for (int step = 0; step < 60_000; step++) {
                int phase = step / 3_000;
                if (frame.isEmpty() || random.nextInt(100) < (phase % 2 == 0 ? 85 : 10)) {
                    long key = random.nextInt(phase % 3 == 0 ? 40 : 4_000) + (long) step * (phase % 5 - 2);
                    counts.add(key);
                    frame.add(key);
                    int found = Collections.binarySearch(sorted, key);
                    sorted.add(found < 0 ? -found - 1 : found, key);
                } else {
                    counts.remove(frame.getFirst());
                    sorted.remove(Collections.binarySearch(sorted, frame.removeFirst()));
                }
                if (!sorted.isEmpty() && random.nextInt(4) == 0) {
                    int rank = List.of(0, sorted.size() - 1, random.nextInt(sorted.size()))
                            .get(random.nextInt(3));
                    assertEquals(sorted.get(rank), counts.keyAt(rank));
                }
            }
        }
    }
}
