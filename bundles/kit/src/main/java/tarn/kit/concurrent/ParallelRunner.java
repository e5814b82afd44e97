package tarn.kit.concurrent;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a job on the calling thread and on whichever pool threads are free, so a job never waits for a busy pool. */
public final class ParallelRunner {
    /** Each worker may hold a block of rows, so the heap limits their number as well as the cores. */
    private static final long HEAP_PER_WORKER = 32L << 20;

    public static final int MAX_WORKERS = (int) Math.max(
            1,
            Math.min(
                    Runtime.getRuntime().availableProcessors(),
                    Runtime.getRuntime().maxMemory() / HEAP_PER_WORKER));

    private final ThreadPoolExecutor pool;

    public ParallelRunner(String name) {
        int threads = Math.max(1, MAX_WORKERS - 1);
        pool = new ThreadPoolExecutor(
                threads,
                threads,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                CachedThreadPool.daemonThreads(name));
        pool.allowCoreThreadTimeOut(true);
    }

    /** One worker's share of a job. */
    @FunctionalInterface
    public interface WorkerTask<E extends Exception> {
        void run(int worker) throws E;
    }

    /** Runs work on a pool thread once one is free. It may never run, so the caller must be able to do without it. */
    void offer(Runnable work) {
        try {
            if (MAX_WORKERS > 1) {
                pool.execute(work);
            }
        } catch (RejectedExecutionException closed) {
            // The caller does the work itself.
        }
    }

    public void close() {
        pool.shutdown();
        try {
            pool.awaitTermination(2, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Runs the task as worker 0 on this thread, and as workers 1, 2… on the pool threads that become free before it
     * ends here. Returns once all that started have ended, and throws the first failure unchanged.
     *
     * @param stop called when a worker fails; it should make the others end soon
     */
    public <E extends Exception> void run(int workers, WorkerTask<E> task, Runnable stop) throws E {
        ParallelJob<E> job = new ParallelJob<>(workers, task, stop);
        for (int worker = 1; worker < workers; worker++) {
            pool.execute(job::runOnPool);
        }
        job.runTask(0);
        job.awaitAndRethrow();
    }

    private static final class ParallelJob<E extends Exception> {
        private final int workers;
        private final WorkerTask<E> task;
        private final Runnable stop;
        private final AtomicInteger started = new AtomicInteger(1);
        private final Semaphore ended = new Semaphore(0);
        private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

        ParallelJob(int workers, WorkerTask<E> task, Runnable stop) {
            this.workers = workers;
            this.task = task;
            this.stop = stop;
        }

        void runOnPool() {
            int worker = started.getAndIncrement();
            if (worker < workers) {
                try {
                    runTask(worker);
                } finally {
                    ended.release();
                }
            }
        }

        void runTask(int worker) {
            try {
                task.run(worker);
            } catch (Exception | Error thrown) {
                failure.compareAndSet(null, thrown);
                stop.run();
            }
        }

        @SuppressWarnings("unchecked") // The task can throw no other checked exception.
        void awaitAndRethrow() throws E {
            ended.acquireUninterruptibly(started.getAndSet(workers) - 1);
            Throwable thrown = failure.get();
            if (thrown instanceof Error error) {
                throw error;
            }
            if (thrown != null) {
                throw (E) thrown;
            }
        }
    }
}
