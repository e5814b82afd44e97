package tarn.kit;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Threads that help with a job. The job's own thread always works too, so it never waits for helpers that are busy. */
public final class Crew {
    /** Each member may hold a block of rows, so a small heap limits them as few cores do. */
    private static final long HEAP_PER_MEMBER = 32L << 20;

    public static final int SIZE = (int) Math.max(
            1,
            Math.min(
                    Runtime.getRuntime().availableProcessors(),
                    Runtime.getRuntime().maxMemory() / HEAP_PER_MEMBER));

    private final ThreadPoolExecutor helpers;

    public Crew(String name) {
        int threads = Math.max(1, SIZE - 1);
        helpers = new ThreadPoolExecutor(
                threads, threads, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), SpareThreads.named(name));
        helpers.allowCoreThreadTimeOut(true);
    }

    /** One member's share of a job. */
    @FunctionalInterface
    public interface MemberTask<E extends Exception> {
        void run(int member) throws E;
    }

    public void close() {
        helpers.shutdown();
        try {
            helpers.awaitTermination(2, TimeUnit.SECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Runs work as member 0 here, and under further numbers on the helpers that come free in time. Returns once all that
     * started have ended, and throws the first failure as it is.
     *
     * @param stop makes the others end soon after one has failed
     */
    public <E extends Exception> void run(int members, MemberTask<E> work, Runnable stop) throws E {
        Shift<E> shift = new Shift<>(members, work, stop);
        for (int member = 1; member < members; member++) {
            helpers.execute(shift::help);
        }
        shift.work(0);
        shift.finish();
    }

    private static final class Shift<E extends Exception> {
        private final int members;
        private final MemberTask<E> work;
        private final Runnable stop;
        private final AtomicInteger joined = new AtomicInteger(1);
        private final Semaphore ended = new Semaphore(0);
        private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

        Shift(int members, MemberTask<E> work, Runnable stop) {
            this.members = members;
            this.work = work;
            this.stop = stop;
        }

        void help() {
            int member = joined.getAndIncrement();
            if (member < members) {
                try {
                    work(member);
                } finally {
                    ended.release();
                }
            }
        }

        void work(int member) {
            try {
                work.run(member);
            } catch (Exception | Error thrown) {
                failure.compareAndSet(null, thrown);
                stop.run();
            }
        }

        @SuppressWarnings("unchecked") // The task can throw no other checked exception.
        void finish() throws E {
            ended.acquireUninterruptibly(joined.getAndSet(members) - 1);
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
