package tarn.kit.concurrent;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.concurrent.GroupCommitter.QueueLimits;

class GroupCommitterTest {
    private final Semaphore store = new Semaphore(0);
    private final List<Integer> groups = new CopyOnWriteArrayList<>();

    private void commit(List<String> group, Runnable handOver) {
        groups.add(group.size());
        store.acquireUninterruptibly();
    }

    private GroupCommitter<String> queue(int capacity, Duration timeout) {
        return new GroupCommitter<>(
                this::commit, new QueueLimits(capacity, timeout, () -> new TarnException(ErrorCode.BUSY, "Busy.")));
    }

    private static CompletableFuture<Void> submit(GroupCommitter<String> queue) {
        return CompletableFuture.runAsync(() -> queue.submit("row"), run -> new Thread(run).start());
    }

    @Test
    void callersThatArriveDuringACommitShareTheNext() {
        GroupCommitter<String> queue = queue(100, Duration.ofMinutes(5));
        CompletableFuture<Void> first = submit(queue);
        await().until(store::hasQueuedThreads);
        List<CompletableFuture<Void>> rest =
                IntStream.range(0, 15).mapToObj(i -> submit(queue)).toList();
        await().until(() -> queue.queueLength() == 15);
        store.release(2);
        first.join();
        rest.forEach(CompletableFuture::join);
        assertEquals(List.of(1, 15), groups);
    }

    @Test
    void aCommitThatHandsOverEarlyLetsOneMoreBeginAndStillHoldsItsCallers() {
        Semaphore copies = new Semaphore(0);
        GroupCommitter<String> queue = new GroupCommitter<>((group, handOver) -> {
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
        await().until(() -> queue.queueLength() == 1);
        copies.release();
        first.join();
        assertEquals(1, queue.queueLength());
        store.release(2);
        copies.release(2);
        second.join();
        third.join();
        assertEquals(List.of(1, 1, 1), groups);
    }

    @Test
    void aFullQueueRefusesAtOnce() {
        GroupCommitter<String> queue = queue(1, Duration.ofMinutes(5));
        CompletableFuture<Void> first = submit(queue);
        await().until(store::hasQueuedThreads);
        CompletableFuture<Void> second = submit(queue);
        await().until(() -> queue.queueLength() == 1);
        assertThrows(TarnException.class, () -> queue.submit("row"));
        store.release(2);
        first.join();
        second.join();
        assertEquals(List.of(1, 1), groups);
    }

    @Test
    void withoutLimitsAnInterruptedCallerIsStillCommittedAndStaysInterrupted() {
        GroupCommitter<String> queue = new GroupCommitter<>(this::commit);
        CompletableFuture<Void> first = submit(queue);
        await().until(store::hasQueuedThreads);
        CompletableFuture<Boolean> interrupted = CompletableFuture.supplyAsync(
                () -> {
                    Thread.currentThread().interrupt();
                    queue.submit("row");
                    return Thread.interrupted();
                },
                run -> new Thread(run).start());
        await().until(() -> queue.queueLength() == 1);
        store.release(2);
        first.join();
        assertTrue(interrupted.join());
        assertEquals(List.of(1, 1), groups);
    }

    @Test
    void anItemThatTimesOutIsNeverCommittedAndTheOneUnderWayIsWaitedFor() {
        GroupCommitter<String> queue = queue(100, Duration.ofMillis(20));
        CompletableFuture<Void> stalled = submit(queue);
        await().until(store::hasQueuedThreads);
        assertEquals(
                ErrorCode.BUSY,
                assertThrows(TarnException.class, () -> queue.submit("row")).code());
        store.release(2);
        stalled.join();
        queue.submit("row");
        assertEquals(List.of(1, 1), groups);
    }
}
