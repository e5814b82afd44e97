package tarn.operator;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import tarn.kit.testing.FakeSettings;

class BatchIdsTest {
    private final FakeSettings settings = new FakeSettings();
    private final BatchIds ids = new BatchIds(settings);

    @Test
    void aCrashAtAnyPointRepeatsNoId() {
        for (int i = 0; i < 2_500; i++) {
            long id = ids.next();
            assertTrue(new BatchIds(settings).last() >= id);
        }
        ids.skipTo(9_000);
        assertEquals(9_001, ids.next());
        assertTrue(new BatchIds(settings).next() > 9_001);
    }

    @Test
    void aCleanStopLeavesNoGap() {
        ids.next();
        ids.release();
        assertEquals(2, new BatchIds(settings).next());
    }
}
