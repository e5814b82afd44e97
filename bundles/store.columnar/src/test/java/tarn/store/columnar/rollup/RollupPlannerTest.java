package tarn.store.columnar.rollup;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.columns.time.Timestamps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.metadata.ChunkStats;
import tarn.store.columnar.metadata.ColumnRange;
import tarn.store.columnar.metadata.DecodedSize;

class RollupPlannerTest {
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
            stored.removeAll(new RollupIndex(stored, chunks).covering(List.of(chunks.remove(0))));
            chunks.add(chunk(number, chunkMicros));
            rollUp();
            assertTrue(stored.size() <= RollupPlanner.runs(chunks).size() + 2, stored.size() + " rollups");
        }
        // At most the first and the last of each size, on average.
        assertTrue(made <= 6L * KEPT, made + " were made");
        assertFalse(stored.isEmpty());
    }

    private void rollUp() {
        for (RollupIndex state = new RollupIndex(stored, chunks);
                !state.missing().isEmpty();
                state = new RollupIndex(stored, chunks)) {
            Rollup added = Rollup.of(++made, state.missing().get(0));
            stored.removeAll(state.replacedBy(added));
            stored.add(added);
        }
    }

    private static Chunk chunk(long number, long micros) {
        ColumnRange times = new ColumnRange(number * micros, (number + 1) * micros - 1, false, true);
        return new Chunk(
                number,
                number * ROWS,
                new ChunkStats(new DecodedSize(ROWS, 0), false, true, "timestamp", times, ColumnRange.UNKNOWN));
    }
}
