package tarn.columns.memory;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.memory.MemoryAccount.AccountKind;

/**
 * Decides which query gets memory, and when.
 *
 * <p>A query that stays small never waits. Once it outgrows {@link #SMALL_BYTES} it queues for admission, and is then
 * sure of a share. Memory that it could do without is granted up to a fair part of the budget. For memory that it needs
 * beyond its share, it waits until others release some.
 */
final class MemoryArbiter {
    static final long SMALL_BYTES = 1 << 20;

    /** A lower limit makes queries spill, but is no reason to make them wait for each other. */
    private static final long MIN_CAPACITY = 16 << 20;

    private static final long MAX_SHARE = 32 << 20;
    private static final long POLL_MILLIS = 50;

    private final Duration maxWait;
    private final Set<MemoryAccount> queue = new LinkedHashSet<>();

    /** Oldest first. */
    private final Set<MemoryAccount> admitted = new LinkedHashSet<>();

    private volatile long limit;
    private volatile long used;
    private long lastLoanNanos = System.nanoTime();

    MemoryArbiter(long limit, Duration maxWait) {
        this.limit = limit;
        this.maxWait = maxWait;
    }

    long limit() {
        return limit;
    }

    void setLimit(long bytes) {
        limit = bytes;
    }

    long used() {
        return used;
    }

    synchronized int waiting() {
        return queue.size();
    }

    /** Grants memory that the caller could do without, if the query may have it. It may wait for admission. */
    synchronized boolean tryTake(MemoryAccount account, long bytes, Cancellation cancellation) {
        if (account.bytes + bytes > limit / 2) {
            return false;
        }
        if (account.kind == AccountKind.BACKGROUND) {
            return used + bytes <= limit / 2 && charge(account, bytes);
        }
        if (account.bytes + bytes <= SMALL_BYTES) {
            return charge(account, bytes);
        }
        admit(account, 0, cancellation);
        long fairPart = limit / 2 / Math.max(1, admitted.size() + queue.size());
        long total = account.bytes + bytes;
        boolean withinGuarantee = total <= account.guaranteedBytes && used + bytes <= admissionCapacity();
        // A query with a slow client keeps what it took when it was alone. Others then stay within their shares, or
        // there would be no room to admit more.
        boolean spare = total <= share()
                ? committed() + bytes <= admissionCapacity()
                : total <= fairPart && committed() - account.committedBytes() + total <= limit / 2;
        return (withinGuarantee || spare) && charge(account, bytes);
    }

    /**
     * Grants memory that the caller needs, after a wait if others have it.
     *
     * @param refusable whether to fail if the query alone would exceed the limit
     */
    synchronized void take(MemoryAccount account, long bytes, boolean refusable, Cancellation cancellation) {
        boolean background = account.kind == AccountKind.BACKGROUND;
        if (refusable && (background ? used : account.bytes) + bytes > limit) {
            throw new TarnException(
                    ErrorCode.OVER_MEMORY_BUDGET,
                    "The query needs more memory than this node's budget of " + (limit >> 20) + " MiB. Narrow it with"
                            + " WHERE, select fewer or shorter values, or give the node a larger heap with -Xmx in"
                            + " JAVA_OPTS.");
        }
        if (!background && account.bytes + bytes > SMALL_BYTES) {
            admit(account, bytes, cancellation);
            awaitRoom(account, bytes, cancellation);
        }
        charge(account, bytes);
    }

    private synchronized boolean charge(MemoryAccount account, long bytes) {
        account.bytes += bytes;
        used += bytes;
        return true;
    }

    synchronized void release(MemoryAccount account, long bytes) {
        charge(account, -bytes);
        notifyAll();
    }

    synchronized void end(MemoryAccount account) {
        account.ended = true;
        admitted.remove(account);
        notifyAll();
    }

    private void admit(MemoryAccount account, long bytes, Cancellation cancellation) {
        long start = System.nanoTime();
        account.queuedThreads++;
        try {
            while (!admitted.contains(account) && !account.ended) {
                if (account.kind == AccountKind.QUERY) {
                    queue.add(account);
                }
                long waited = System.nanoTime() - start;
                if (tryEnter(account, bytes, waited) || (account.answering && waited > maxWait(account))) {
                    admitted.add(account);
                    notifyAll();
                } else if (waited > maxWait(account)) {
                    throw busy();
                } else {
                    pause(cancellation);
                }
            }
        } finally {
            // Another thread of the query may still be waiting, and keeps its place.
            if (--account.queuedThreads == 0 || admitted.contains(account)) {
                queue.remove(account);
            }
        }
    }

    private boolean tryEnter(MemoryAccount account, long bytes, long waitedNanos) {
        boolean urgent = account.kind == AccountKind.FRAGMENT || account.answering;
        if (!urgent
                && (!queue.iterator().next().equals(account)
                        || admitted.stream().anyMatch(other -> other.waitingThreads > 0))) {
            return false;
        }
        long room = urgent ? capacity() : admissionCapacity();
        long wanted = Math.max(share(), account.bytes + bytes);
        if (admitted.isEmpty() || committed() + wanted <= room) {
            account.guaranteedBytes = share();
            return true;
        }
        // Queries with slow clients leave much of their shares idle. That is lent out, to one borrower at a time so
        // that the next sees how much it takes.
        long now = System.nanoTime();
        boolean lend = (urgent || waitedNanos >= maxWait.toNanos() / 30)
                && now - lastLoanNanos >= maxWait.toNanos() / 600
                && used - account.bytes + wanted <= room;
        lastLoanNanos = lend ? now : lastLoanNanos;
        return lend;
    }

    private void awaitRoom(MemoryAccount account, long bytes, Cancellation cancellation) {
        long start = System.nanoTime();
        account.waitingThreads++;
        try {
            while (account.bytes + bytes > account.guaranteedBytes
                    && admitted.size() > 1
                    && used + bytes > capacity()) {
                boolean stuck = admitted.stream().allMatch(other -> other.waitingThreads > 0);
                boolean urgent = stuck || account.answering || account.kind == AccountKind.FRAGMENT;
                // The heap has a margin beyond the budget. It is better spent than a reply stalled or refused.
                if (urgent && used + bytes <= capacity() + capacity() / 8) {
                    return;
                }
                if (System.nanoTime() - start > maxWait(account) || (stuck && mustGiveWay(account))) {
                    if (account.answering) {
                        return;
                    }
                    throw busy();
                }
                pause(cancellation);
            }
        } finally {
            account.waitingThreads--;
        }
    }

    /** When all wait for each other, the youngest query that has sent nothing yet ends the wait. */
    private boolean mustGiveWay(MemoryAccount account) {
        return admitted.stream()
                .filter(other -> !other.answering)
                .reduce((older, younger) -> younger)
                .orElse(account)
                .equals(account);
    }

    @SuppressWarnings("WaitNotInLoop") // The callers loop.
    private void pause(Cancellation cancellation) {
        cancellation.check();
        try {
            wait(POLL_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new TarnException(ErrorCode.BUSY, "The node is stopping. Run the query again later.", interrupted);
        }
    }

    /** A fragment gives up sooner, because its query holds memory on other nodes meanwhile. */
    private long maxWait(MemoryAccount account) {
        return maxWait.toNanos() / (account.kind == AccountKind.FRAGMENT ? 3 : 1);
    }

    private long capacity() {
        return Math.max(limit, MIN_CAPACITY);
    }

    /** The last quarter is kept for small queries, for fragments, and for needs beyond a share. */
    private long admissionCapacity() {
        return capacity() - capacity() / 4;
    }

    private long share() {
        return Math.min(MAX_SHARE, capacity() / 8);
    }

    /** What the admitted queries use or are sure to get. */
    private long committed() {
        long bytes = 0;
        for (MemoryAccount account : admitted) {
            bytes += account.committedBytes();
        }
        return bytes;
    }

    private static TarnException busy() {
        return new TarnException(
                ErrorCode.BUSY,
                "Other large queries are using this node's memory. Run the query again later, or give the node a larger"
                        + " heap with -Xmx in JAVA_OPTS.");
    }
}
