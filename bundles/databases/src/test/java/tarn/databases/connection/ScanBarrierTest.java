package tarn.databases.connection;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;

class ScanBarrierTest {
    private final ScanBarrier barrier = new ScanBarrier("plant");
    private final AtomicInteger rows = new AtomicInteger(1);

    @Test
    void aScanNeverSeesTheStateBetweenTwoChanges() throws Exception {
        FutureTask<Integer> scan = new FutureTask<>(() -> barrier.scan(block -> true, sink -> rows.get()));
        Thread reader = new Thread(scan);
        barrier.runAtomically(() -> {
            rows.set(2);
            reader.start();
            await().until(() -> reader.getState() == Thread.State.TIMED_WAITING || scan.isDone());
            rows.set(1);
        });
        assertEquals(1, scan.get());
    }

    @Test
    void aScanThatHasBegunToAnswerDoesNotBlockAChange() {
        boolean finished = barrier.scan(
                block -> {
                    barrier.runAtomically(rows::incrementAndGet);
                    return true;
                },
                sink -> sink.accept(new Block(0, List.of(), List.of())));
        assertTrue(finished);
        assertEquals(2, rows.get());
    }
}
