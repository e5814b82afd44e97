package tarn.kit.concurrent;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tasks that run ahead on the free threads of a {@link ParallelRunner}, and whose results are taken in order. The taker
 * runs those that no thread has started, so it never waits for a busy pool, and no pool thread waits for the taker.
 * For use by one thread.
 */
public final class OrderedTaskQueue<T> implements AutoCloseable {
    private final @Nullable ParallelRunner runner;
    private final Deque<QueuedTask<T>> tasks = new ArrayDeque<>();

    /** Without a runner, each task runs when its result is taken. */
    public OrderedTaskQueue(@Nullable ParallelRunner runner) {
        this.runner = runner;
    }

    public int size() {
        return tasks.size();
    }

    public void add(Supplier<T> work) {
        QueuedTask<T> task = new QueuedTask<>(work);
        tasks.add(task);
        // A task that is alone may well be taken at once, and waking a thread would only delay it.
        if (runner != null && tasks.size() > 1) {
            runner.offer(task::runIfUnclaimed);
        }
    }

    /** Removes the oldest task, and returns its result or throws its failure. */
    public T take() {
        QueuedTask<T> oldest = tasks.element();
        for (Iterator<QueuedTask<T>> each = tasks.iterator(); each.hasNext() && !oldest.isDone(); ) {
            each.next().runIfUnclaimed();
        }
        tasks.remove();
        oldest.done.acquireUninterruptibly();
        return oldest.takeResult();
    }

    /** Drops all tasks, and waits for those that are running. The queue may be used again. */
    @Override
    public void close() {
        tasks.removeIf(task -> task.work.getAndSet(null) != null);
        for (QueuedTask<T> task = tasks.poll(); task != null; task = tasks.poll()) {
            task.done.acquireUninterruptibly();
            task.result = null;
        }
    }

    /** It lets go of its work and its result, because it may stay in a busy pool's queue for long. */
    private static final class QueuedTask<T> {
        private final AtomicReference<@Nullable Supplier<T>> work;
        private final Semaphore done = new Semaphore(0);
        private @Nullable T result;
        private @Nullable Throwable failure;

        QueuedTask(Supplier<T> work) {
            this.work = new AtomicReference<>(work);
        }

        boolean isDone() {
            return done.availablePermits() > 0;
        }

        void runIfUnclaimed() {
            Supplier<T> claimed = work.getAndSet(null);
            if (claimed != null) {
                try {
                    result = claimed.get();
                } catch (RuntimeException | Error thrown) {
                    failure = thrown;
                } finally {
                    done.release();
                }
            }
        }

        T takeResult() {
            if (failure instanceof Error error) {
                throw error;
            }
            if (failure instanceof RuntimeException thrown) {
                throw thrown;
            }
            T taken = Objects.requireNonNull(result);
            result = null;
            return taken;
        }
    }
}
