package tarn.operator;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Group commit. The first caller commits for everyone who is waiting, and then hands the lead to the next, so a lone
 * caller never changes threads. Only a load that no commit has taken can time out, so BUSY means that it was not stored.
 */
final class CommitQueue {
    private static final int MOST_WAITING = 1_024;

    private final String dbms;
    private final long patienceNanos;
    private final Commit commit;
    private final Deque<Waiter> waiting = new ArrayDeque<>();
    private boolean led;
    private long ledSince;

    /** Deals with a group of loads. */
    @FunctionalInterface
    interface Commit {
        /** Running {@code handOver}, which is optional, lets the next group begin before this one has ended. */
        void run(List<Load> group, Runnable handOver);
    }

    private enum Turn {
        WAIT,
        LEAD,
        DONE
    }

    private static final class Waiter {
        final Load load;
        final Thread thread = Thread.currentThread();
        volatile Turn turn = Turn.WAIT;

        Waiter(Load load) {
            this.load = load;
        }

        void wake(Turn next) {
            turn = next;
            if (!thread.equals(Thread.currentThread())) {
                LockSupport.unpark(thread);
            }
        }
    }

    CommitQueue(String dbms, Duration patience, Commit commit) {
        this.dbms = dbms;
        this.patienceNanos = patience.toNanos();
        this.commit = commit;
    }

    /** Returns once a commit has dealt with the load. */
    void submit(Load load) {
        Waiter waiter = new Waiter(load);
        join(waiter);
        await(waiter);
        if (waiter.turn == Turn.LEAD) {
            List<Waiter> group = takeAll();
            try {
                commit.run(group.stream().map(member -> member.load).toList(), () -> handOver(waiter));
            } finally {
                handOver(waiter);
                group.forEach(member -> member.wake(Turn.DONE));
            }
        }
    }

    synchronized int waiting() {
        return waiting.size();
    }

    private synchronized void join(Waiter waiter) {
        if (!led) {
            led = true;
            ledSince = System.nanoTime();
            waiter.turn = Turn.LEAD;
        } else if (waiting.size() >= MOST_WAITING || System.nanoTime() - ledSince > patienceNanos) {
            throw busy();
        }
        waiting.add(waiter);
    }

    private void await(Waiter waiter) {
        long deadline = System.nanoTime() + patienceNanos;
        boolean interrupted = false;
        try {
            while (waiter.turn == Turn.WAIT) {
                long left = deadline - System.nanoTime();
                if (left > 0 && !interrupted) {
                    LockSupport.parkNanos(left);
                } else if (leave(waiter)) {
                    throw busy();
                } else if (waiter.turn == Turn.WAIT) {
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

    private synchronized boolean leave(Waiter waiter) {
        return waiter.turn == Turn.WAIT && waiting.remove(waiter);
    }

    private synchronized List<Waiter> takeAll() {
        List<Waiter> group = List.copyOf(waiting);
        waiting.clear();
        return group;
    }

    private synchronized void handOver(Waiter leader) {
        if (leader.turn != Turn.LEAD) {
            return;
        }
        leader.turn = Turn.DONE;
        Waiter next = waiting.peek();
        led = next != null;
        ledSince = System.nanoTime();
        if (next != null) {
            next.wake(Turn.LEAD);
        }
    }

    private TarnException busy() {
        return new TarnException(
                ErrorCode.BUSY,
                "Database '" + dbms + "' is not keeping up, so these rows were not stored. Send them again shortly.");
    }
}
