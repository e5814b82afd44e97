package tarn.operator.batch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import tarn.kit.testing.FakeSettings;

class BatchIdAllocatorTest {
    private final FakeSettings settings = new FakeSettings();
    private final BatchIdAllocator ids = new BatchIdAllocator(settings);

    @Test
    void aCrashAtAnyPointRepeatsNoId() {
        for (int i = 0; i < 2_500; i++) {
            long id = ids.next();
            assertTrue(new BatchIdAllocator(settings).last() >= id);
        }
        ids.skipTo(9_000);
        assertEquals(9_001, ids.next());
        assertTrue(new BatchIdAllocator(settings).next() > 9_001);
    }

    @Test
    void aCleanStopLeavesNoGap() {
        ids.next();
        ids.releaseUnused();
        assertEquals(2, new BatchIdAllocator(settings).next());
    }
}
