package tarn.databases.connection;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tarn.api.store.DropRecord;
import tarn.kit.testing.FakeSettings;

class DropLogTest {
    private final FakeSettings settings = new FakeSettings();
    private final DropLog log = new DropLog(settings);

    private static DropRecord before(long time, long rowId) {
        return new DropRecord(
                "plant", "t", Map.of(7, rowId), new DropRecord.PartitionRange("timestamp", Long.MIN_VALUE, time));
    }

    private void drop(DropRecord drop) {
        log.begin("plant", List.of(drop));
        log.end("plant", List.of(drop), List.of(drop));
    }

    @Test
    void dailyRetentionKeepsOneRecord() {
        for (long day = 1; day <= 30; day++) {
            drop(before(day, 100 * day));
        }
        assertEquals(List.of(before(30, 3_000)), new DropLog(settings).done());
        assertTrue(log.contains(before(3, 300)));
        assertFalse(log.contains(before(3, 3_001)), "it covers a row that arrived later");
    }

    @Test
    void onlyWholeTableDropsMoveTheFrontier() {
        drop(new DropRecord("plant", "t", Map.of(7, 5L), null));
        drop(new DropRecord("plant", "t", Map.of(8, 2L), null));
        drop(before(1, 9));
        assertEquals(Map.of(7, 5L, 8, 2L), new DropLog(settings).frontier("plant", "t"));
    }

    @Test
    void aDropCutShortIsFoundAgainAndOneThatFailedIsNot() {
        log.begin("plant", List.of(before(1, 1)));
        assertEquals(List.of(before(1, 1)), new DropLog(settings).begun("plant"));
        assertEquals(List.of(), log.done(), "replicas are not told of it yet");
        log.end("plant", List.of(before(1, 1)), List.of());
        assertFalse(new DropLog(settings).contains(before(1, 1)));
    }
}
