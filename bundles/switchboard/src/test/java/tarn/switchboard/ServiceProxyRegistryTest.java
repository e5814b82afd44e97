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

class ServiceProxyRegistryTest {
    private static final Duration LONG = Duration.ofSeconds(30);

    private final ServiceProxyRegistry registry =
            new ServiceProxyRegistry(bundle -> new TarnException(ErrorCode.NOT_AVAILABLE, bundle + " is absent"));
    private final BundleCallGate gate = registry.gate("b");

    private ServiceProxy connect(Callable<String> provider) {
        return registry.connect(Callable.class, "b", "c", () -> provider);
    }

    private static CompletableFuture<Object> callBlocked(ServiceProxy proxy) {
        CompletableFuture<Object> result = new CompletableFuture<>();
        Thread caller = new Thread(() -> {
            try {
                result.complete(((Callable<?>) proxy.asService()).call());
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
        ServiceProxy proxy = connect(() -> finish.await(30, TimeUnit.SECONDS) ? "old" : "never released");
        CompletableFuture<Object> inFlight = callBlocked(proxy);

        assertTrue(gate.tryClose());
        assertFalse(gate.drain(MonotonicDeadline.after(Duration.ZERO)));
        CompletableFuture<Object> late = callBlocked(proxy);
        finish.countDown();
        assertTrue(gate.drain(MonotonicDeadline.after(LONG)));
        proxy.disconnect(LONG);
        gate.open();
        assertSame(proxy, connect(() -> "new"));

        assertEquals(List.of("old", "new"), List.of(inFlight.get(), late.get()));
    }

    @Test
    void aCallThatComesBackIntoADrainingBundlePasses() throws Exception {
        CountDownLatch shut = new CountDownLatch(1);
        Callable<?> inner =
                (Callable<?>) registry.connect(Callable.class, "b", "other", () -> (Callable<String>) () -> "in")
                        .asService();
        CompletableFuture<Object> outer =
                callBlocked(connect(() -> shut.await(30, TimeUnit.SECONDS) + " " + inner.call()));
        gate.tryClose();
        shut.countDown();
        assertEquals("true in", outer.get());
    }

    @Test
    void aWhiteboardKeepsAProviderThatIsExpectedBackAndDropsOneThatIsNot() {
        ServiceProxy proxy = connect(() -> "x");
        List<Object> before = registry.whiteboardServices(Callable.class);
        proxy.disconnect(LONG);
        assertSame(before, registry.whiteboardServices(Callable.class));
        proxy.limitWait(Duration.ZERO);
        assertEquals(List.of(), registry.whiteboardServices(Callable.class));
    }

    @Test
    void aServiceWithNoProviderNamesItsBundle() {
        Runnable proxy =
                (Runnable) registry.addSingleton(Runnable.class, "tarn.ha").asService();
        assertFalse(registry.provides(Runnable.class));
        assertEquals(
                "tarn.ha is absent",
                assertThrows(TarnException.class, proxy::run).getMessage());
    }
}
