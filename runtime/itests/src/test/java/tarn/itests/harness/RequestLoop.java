package tarn.itests.harness;

import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** One kind of request, sent over and over from a few threads. Each has a number of its own, counted from 0. */
public final class RequestLoop implements AutoCloseable {
    /** Leaves the node under test some of the processor. */
    private static final Duration REST = Duration.ofMillis(15);

    private static final Duration AFTER_FAILURE = Duration.ofMillis(50);

    private final AtomicInteger next = new AtomicInteger();
    private final Queue<Integer> acknowledged = new ConcurrentLinkedQueue<>();
    private final Queue<String> failures = new ConcurrentLinkedQueue<>();
    private final List<Thread> threads;
    private volatile boolean closed;

    public RequestLoop(int connections, IntFunction<RestResponse> request) {
        this(connections, REST, request);
    }

    public RequestLoop(int connections, Duration rest, IntFunction<RestResponse> request) {
        this(number -> request.apply(number).ok(), connections, rest);
    }

    /** For requests other than HTTP's: one that returns counts as acknowledged. */
    public RequestLoop(IntConsumer request, int connections, Duration rest) {
        threads = IntStream.range(0, connections)
                .mapToObj(i -> new Thread(() -> repeat(request, rest), "traffic"))
                .toList();
        threads.forEach(Thread::start);
    }

    private void repeat(IntConsumer request, Duration rest) {
        while (!closed) {
            int number = next.getAndIncrement();
            try {
                request.accept(number);
                acknowledged.add(number);
                LockSupport.parkNanos(rest.toNanos());
            } catch (AssertionError | RuntimeException e) {
                failures.add(e.toString());
                LockSupport.parkNanos(AFTER_FAILURE.toNanos());
            }
        }
    }

    /** Waits until a few more requests have ended. */
    public void awaitMore() {
        int goal = next.get() + threads.size();
        NodeRestClient.eventually().pollInterval(Duration.ofMillis(5)).until(() -> next.get() > goal);
    }

    /** The numbers of the requests that got a 200 so far, in ascending order. */
    public List<Integer> acknowledged() {
        return acknowledged.stream().sorted().toList();
    }

    /** The distinct failures so far. */
    public List<String> failures() {
        return failures.stream().distinct().toList();
    }

    @Override
    public void close() {
        closed = true;
        NodeRestClient.eventually().until(() -> threads.stream().noneMatch(Thread::isAlive));
    }
}
