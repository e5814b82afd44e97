package tarn.store.columnar.chunk;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.columns.time.Timestamps;

class RollupPlanTest {
    private static final int ROWS = 60_000;
    private static final int KEPT = 700;

    private final List<Chunk> chunks = new ArrayList<>();
    private final List<Rollup> stored = new ArrayList<>();
    private long made;

    @ParameterizedTest
    @ValueSource(longs = {Timestamps.SECOND, 5 * Timestamps.MINUTE, Timestamps.DAY, 20 * Timestamps.DAY})
    void retentionLeavesNoRollupBehindAndRenewsFew(long chunkMicros) {
        IntStream.range(0, KEPT).forEach(number -> chunks.add(chunk(number, chunkMicros)));
        rollUp();
        made = 0;
        for (int number = KEPT; number < 2 * KEPT; number++) {
            stored.removeAll(new Rollups(stored, chunks).over(List.of(chunks.remove(0))));
            chunks.add(chunk(number, chunkMicros));
            rollUp();
            assertTrue(stored.size() <= RollupPlan.runs(chunks).size() + 2, stored.size() + " rollups");
        }
        // At most the first and the last of each size, on average.
        assertTrue(made <= 6L * KEPT, made + " were made");
    }

    private void rollUp() {
        for (Rollups state = new Rollups(stored, chunks);
                !state.missing().isEmpty();
                state = new Rollups(stored, chunks)) {
            Rollup added = Rollup.of(++made, state.missing().get(0));
            stored.removeAll(state.replacedBy(added));
            stored.add(added);
        }
    }

    private static Chunk chunk(long number, long micros) {
        Range times = new Range(number * micros, (number + 1) * micros - 1, false, true);
        return new Chunk(
                number, number * ROWS, new Outline(new Size(ROWS, 0), false, true, "timestamp", times, Range.UNKNOWN));
    }
}
