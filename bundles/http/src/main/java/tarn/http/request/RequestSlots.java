package tarn.http.request;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Limits the requests that a listener serves at once. When it is full, a new request evicts the most stalled one. */
final class RequestSlots {
    private static final Duration STALLED_AFTER = Duration.ofSeconds(1);
    private static final Duration HANDOVER_TIMEOUT = Duration.ofSeconds(1);

    private final int capacity;
    private final Semaphore free;
    private final Set<JettyExchange> inFlight = ConcurrentHashMap.newKeySet();

    RequestSlots(int capacity) {
        this.capacity = capacity;
        this.free = new Semaphore(capacity, true);
    }

    boolean tryAcquire(JettyExchange exchange) {
        try {
            // Unlike tryAcquire(), the timed call is fair: it cannot take a slot that another request has just freed.
            if (free.tryAcquire(0, TimeUnit.NANOSECONDS)
                    || (disconnectMostStalled() && free.tryAcquire(HANDOVER_TIMEOUT.toNanos(), TimeUnit.NANOSECONDS))) {
                inFlight.add(exchange);
                return true;
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        return false;
    }

    void release(JettyExchange exchange) {
        inFlight.remove(exchange);
        free.release();
    }

    Stream<JettyExchange> inFlight() {
        return inFlight.stream();
    }

    void awaitIdle(Duration timeout) throws InterruptedException {
        if (free.tryAcquire(capacity, timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            free.release(capacity);
        }
    }

    private synchronized boolean disconnectMostStalled() {
        JettyExchange worst = null;
        long longest = STALLED_AFTER.toNanos();
        for (JettyExchange exchange : inFlight) {
            long stalled = exchange.stalledNanos();
            if (stalled > longest) {
                worst = exchange;
                longest = stalled;
            }
        }
        if (worst != null) {
            inFlight.remove(worst);
            worst.disconnect();
        }
        return worst != null;
    }
}
