package tarn.switchboard;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

class LinesTest {
    private static final Duration LONG = Duration.ofSeconds(30);

    private final Lines lines = new Lines(bundle -> new TarnException(ErrorCode.NOT_AVAILABLE, bundle + " is absent"));
    private final Gate gate = lines.gate("b");

    private Line connect(Callable<String> provider) {
        return lines.connect(Callable.class, "b", "c", () -> provider);
    }

    private static CompletableFuture<Object> callBlocked(Line line) {
        CompletableFuture<Object> result = new CompletableFuture<>();
        Thread caller = new Thread(() -> {
            try {
                result.complete(((Callable<?>) line.proxy()).call());
            } catch (Exception failure) {
                result.completeExceptionally(failure);
            }
        });
        caller.start();
        await().until(() -> caller.getState() == Thread.State.TIMED_WAITING);
        return result;
    }

    @Test
    void aCallInFlightDrainsAndANewOneReachesTheReplacement() throws Exception {
        CountDownLatch finish = new CountDownLatch(1);
        Line line = connect(() -> finish.await(30, TimeUnit.SECONDS) ? "old" : "never released");
        CompletableFuture<Object> inFlight = callBlocked(line);

        assertTrue(gate.shut());
        assertFalse(gate.drain(Deadline.after(Duration.ZERO)));
        CompletableFuture<Object> late = callBlocked(line);
        finish.countDown();
        assertTrue(gate.drain(Deadline.after(LONG)));
        line.disconnect(LONG);
        gate.open();
        assertSame(line, connect(() -> "new"));

        assertEquals(List.of("old", "new"), List.of(inFlight.get(), late.get()));
    }

    @Test
    void aCallThatComesBackIntoADrainingBundlePasses() throws Exception {
        CountDownLatch shut = new CountDownLatch(1);
        Callable<?> inner =
                (Callable<?>) lines.connect(Callable.class, "b", "other", () -> (Callable<String>) () -> "in")
                        .proxy();
        CompletableFuture<Object> outer =
                callBlocked(connect(() -> shut.await(30, TimeUnit.SECONDS) + " " + inner.call()));
        gate.shut();
        shut.countDown();
        assertEquals("true in", outer.get());
    }

    @Test
    void aWhiteboardKeepsAProviderThatIsExpectedBackAndDropsOneThatIsNot() {
        Line line = connect(() -> "x");
        List<Object> before = lines.all(Callable.class);
        line.disconnect(LONG);
        assertSame(before, lines.all(Callable.class));
        line.expectAtMost(Duration.ZERO);
        assertEquals(List.of(), lines.all(Callable.class));
    }

    @Test
    void aServiceWithNoProviderNamesItsBundle() {
        Runnable proxy = (Runnable) lines.addSole(Runnable.class, "tarn.ha").proxy();
        assertFalse(lines.provides(Runnable.class));
        assertEquals(
                "tarn.ha is absent",
                assertThrows(TarnException.class, proxy::run).getMessage());
    }
}
