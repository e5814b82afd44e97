package tarn.databases;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;

class CurtainTest {
    private final Curtain curtain = new Curtain("plant");
    private final AtomicInteger rows = new AtomicInteger(1);

    @Test
    void aScanNeverSeesTheStateBetweenTwoChanges() throws Exception {
        FutureTask<Integer> scan = new FutureTask<>(() -> curtain.scan(block -> true, sink -> rows.get()));
        Thread reader = new Thread(scan);
        curtain.behind(() -> {
            rows.set(2);
            reader.start();
            await().until(() -> reader.getState() == Thread.State.TIMED_WAITING || scan.isDone());
            rows.set(1);
        });
        assertEquals(1, scan.get());
    }

    @Test
    void aScanThatHasBegunToAnswerHoldsNoChangeUp() {
        boolean finished = curtain.scan(
                block -> {
                    curtain.behind(rows::incrementAndGet);
                    return true;
                },
                sink -> sink.accept(new Block(0, List.of(), List.of())));
        assertTrue(finished);
        assertEquals(2, rows.get());
    }
}
