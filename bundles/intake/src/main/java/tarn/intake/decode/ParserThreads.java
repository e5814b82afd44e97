package tarn.intake.decode;

import java.util.concurrent.atomic.AtomicInteger;
import tarn.intake.body.IntakeMemory;
import tarn.kit.concurrent.ParallelRunner;

/** The threads that parse large bodies in parallel, on the cores that other requests leave idle. */
public final class ParserThreads implements AutoCloseable {
    private final ParallelRunner runner = new ParallelRunner("intake");
    private final AtomicInteger activeRequests = new AtomicInteger();
    private final int cores;
    private final IntakeMemory budget;

    public ParserThreads(int cores, IntakeMemory budget) {
        this.cores = cores;
        this.budget = budget;
    }

    /** Counts a request as using a core until {@link #requestFinished}. */
    public void requestStarted() {
        activeRequests.incrementAndGet();
    }

    public void requestFinished() {
        activeRequests.decrementAndGet();
    }

    /** How many threads one request may use at present, its own included. */
    int threadsPerRequest() {
        return Math.max(1, cores / Math.max(1, activeRequests.get()));
    }

    ParallelRunner runner() {
        return runner;
    }

    IntakeMemory budget() {
        return budget;
    }

    @Override
    public void close() {
        runner.close();
    }
}
