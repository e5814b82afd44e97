package tarn.operator;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.time.Duration;
import java.time.ZoneOffset;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.Batch;
import tarn.api.load.Delivery;

class CommitQueueTest {
    private final Semaphore store = new Semaphore(0);
    private final List<Integer> groups = new CopyOnWriteArrayList<>();

    private CommitQueue queue(Duration patience) {
        return new CommitQueue("plant", patience, (group, handOver) -> {
            groups.add(group.size());
            store.acquireUninterruptibly();
        });
    }

    private static Load load() {
        Delivery delivery = new Delivery("plant", "t", true, "0", "0", ZoneOffset.UTC, null);
        return new Load(
                new Batch(delivery, Schema.EMPTY, Set.of(), Rows.of(List.of()), 0, new BitSet(), "0", false, 0, null));
    }

    private static CompletableFuture<Void> submit(CommitQueue queue) {
        return CompletableFuture.runAsync(() -> queue.submit(load()), run -> new Thread(run).start());
    }

    @Test
    void callersThatArriveDuringACommitShareTheNext() {
        CommitQueue queue = queue(Duration.ofMinutes(5));
        CompletableFuture<Void> first = submit(queue);
        await().until(store::hasQueuedThreads);
        List<CompletableFuture<Void>> rest =
                IntStream.range(0, 15).mapToObj(i -> submit(queue)).toList();
        await().until(() -> queue.waiting() == 15);
        store.release(2);
        first.join();
        rest.forEach(CompletableFuture::join);
        assertEquals(List.of(1, 15), groups);
    }

    @Test
    void aCommitThatHandsOverEarlyLetsOneMoreBeginAndStillHoldsItsCallers() {
        Semaphore copies = new Semaphore(0);
        CommitQueue queue = new CommitQueue("plant", Duration.ofMinutes(5), (group, handOver) -> {
            groups.add(group.size());
            store.acquireUninterruptibly();
            handOver.run();
            copies.acquireUninterruptibly();
        });
        CompletableFuture<Void> first = submit(queue);
        store.release();
        await().until(copies::hasQueuedThreads);
        CompletableFuture<Void> second = submit(queue);
        await().until(store::hasQueuedThreads);
        assertFalse(first.isDone());

        CompletableFuture<Void> third = submit(queue);
        await().until(() -> queue.waiting() == 1);
        copies.release();
        first.join();
        assertEquals(1, queue.waiting());
        store.release(2);
        copies.release(2);
        second.join();
        third.join();
        assertEquals(List.of(1, 1, 1), groups);
    }

    @Test
    void aLoadThatTimesOutIsNeverCommittedAndTheOneUnderWayIsWaitedFor() {
        CommitQueue queue = queue(Duration.ofMillis(20));
        CompletableFuture<Void> stalled = submit(queue);
        await().until(store::hasQueuedThreads);
        assertEquals(
                ErrorCode.BUSY,
                assertThrows(TarnException.class, () -> queue.submit(load())).code());
        store.release(2);
        stalled.join();
        queue.submit(load());
        assertEquals(List.of(1, 1), groups);
    }
}
