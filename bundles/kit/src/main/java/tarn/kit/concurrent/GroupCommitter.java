package tarn.kit.concurrent;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Group commit. The first caller becomes the leader and commits for everyone who is waiting. It then hands the lead to
 * the next caller, so a lone caller never changes threads.
 *
 * @param <T> what a caller submits; the commit records each item's result in the item
 */
public final class GroupCommitter<T> {
    private final GroupCommit<T> commit;
    private final @Nullable QueueLimits limits;
    private final Deque<Waiter<T>> queue = new ArrayDeque<>();
    private boolean hasLeader;
    private long leaderSinceNanos;

    /** Commits a group of items, in their order of arrival. */
    @FunctionalInterface
    public interface GroupCommit<T> {
        /** Running {@code handOver}, which is optional, lets the next group begin before this one has ended. */
        void run(List<T> group, Runnable handOver);
    }

    /**
     * When to refuse an item. An item is refused only while it is still queued, so it was certainly not stored.
     *
     * @param timeout how long an item may stay queued, and how long a commit may run before new items are refused
     * @param refusal thrown when a limit is passed, or a waiting caller is interrupted
     */
    public record QueueLimits(int capacity, Duration timeout, Supplier<RuntimeException> refusal) {}

    private enum WaiterState {
        WAITING,
        LEADING,
        DONE
    }

    private static final class Waiter<T> {
        final T item;
        final Thread thread = Thread.currentThread();
        volatile WaiterState state = WaiterState.WAITING;

        Waiter(T item) {
            this.item = item;
        }

        void wake(WaiterState next) {
            state = next;
            if (!thread.equals(Thread.currentThread())) {
                LockSupport.unpark(thread);
            }
        }
    }

    /** Refuses nothing: callers wait for as long as it takes, even if they are interrupted. */
    public GroupCommitter(GroupCommit<T> commit) {
        this.commit = commit;
        this.limits = null;
    }

    public GroupCommitter(GroupCommit<T> commit, QueueLimits limits) {
        this.commit = commit;
        this.limits = limits;
    }

    /** Returns once a commit has dealt with the item. */
    public void submit(T item) {
        Waiter<T> waiter = new Waiter<>(item);
        enqueue(waiter);
        await(waiter);
        if (waiter.state == WaiterState.LEADING) {
            List<Waiter<T>> group = drainQueue();
            try {
                commit.run(group.stream().map(member -> member.item).toList(), () -> handOver(waiter));
            } finally {
                handOver(waiter);
                group.forEach(member -> member.wake(WaiterState.DONE));
            }
        }
    }

    /** How many items no commit has taken yet. */
    public synchronized int queueLength() {
        return queue.size();
    }

    private synchronized void enqueue(Waiter<T> waiter) {
        if (!hasLeader) {
            hasLeader = true;
            leaderSinceNanos = System.nanoTime();
            waiter.state = WaiterState.LEADING;
        } else if (limits != null
                && (queue.size() >= limits.capacity()
                        || System.nanoTime() - leaderSinceNanos
                                > limits.timeout().toNanos())) {
            throw limits.refusal().get();
        }
        queue.add(waiter);
    }

    private void await(Waiter<T> waiter) {
        long deadline =
                limits == null ? 0 : System.nanoTime() + limits.timeout().toNanos();
        boolean interrupted = false;
        try {
            while (waiter.state == WaiterState.WAITING) {
                long nanosLeft = deadline - System.nanoTime();
                if (limits != null && nanosLeft > 0 && !interrupted) {
                    LockSupport.parkNanos(nanosLeft);
                } else if (limits != null && withdraw(waiter)) {
                    throw limits.refusal().get();
                } else if (waiter.state == WaiterState.WAITING) {
                    LockSupport.park();
                }
                interrupted |= Thread.interrupted();
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private synchronized boolean withdraw(Waiter<T> waiter) {
        return waiter.state == WaiterState.WAITING && queue.remove(waiter);
    }

    private synchronized List<Waiter<T>> drainQueue() {
        List<Waiter<T>> group = List.copyOf(queue);
        queue.clear();
        return group;
    }

    private synchronized void handOver(Waiter<T> leader) {
        if (leader.state != WaiterState.LEADING) {
            return;
        }
        leader.state = WaiterState.DONE;
        Waiter<T> next = queue.peek();
        hasLeader = next != null;
        leaderSinceNanos = System.nanoTime();
        if (next != null) {
            next.wake(WaiterState.LEADING);
        }
    }
}
