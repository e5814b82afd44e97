package tarn.ha;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Member;
import tarn.api.store.Holdings;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;

/**
 * What this node knows of another member: what it holds, whether it answers, and how recent that knowledge is.
 *
 * <p>A member that says that it is waiting for our copies grants a lease: for half a time-out it acknowledges no row that
 * it has not told us of. Queries need not ask it meanwhile.
 */
final class Replica {
    private static final long LONGEST_HOLD_OFF = TimeUnit.MINUTES.toNanos(1);

    final AtomicLong rowsSent;
    final AtomicLong rowsReceived;

    private final Member member;
    private final long timeout;
    private final Map<TableKey, Map<Integer, Long>> holdings = new ConcurrentHashMap<>();
    private final Map<TableKey, Map<Integer, Long>> learntSinceAsking = new HashMap<>();
    private final Set<TableKey> ahead = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> heldOffUntil = new ConcurrentHashMap<>();
    private volatile @Nullable Status status;
    private volatile boolean skipped;
    private volatile long waitedForSince;
    private volatile String trouble = "";
    private boolean compared;
    private long knownUntil;
    private int failedProbes;
    private long run;
    private long lastQuery;
    private long lastSeen;
    private long leaseGrantedUntil;
    private volatile long lastHeardMicros;

    Replica(Member member, long lastHeardMicros, long timeoutNanos, Switchboard switchboard) {
        this.rowsSent = switchboard.retain("ha.sent." + member.id(), AtomicLong::new);
        this.rowsReceived = switchboard.retain("ha.received." + member.id(), AtomicLong::new);
        this.member = member;
        this.timeout = timeoutNanos;
        this.waitedForSince = System.nanoTime();
        this.lastSeen = waitedForSince;
        this.lastQuery = waitedForSince - timeoutNanos;
        this.lastHeardMicros = lastHeardMicros;
        // The bundle that this one replaces may have granted a lease just now.
        this.leaseGrantedUntil = waitedForSince + timeoutNanos / 2;
    }

    Member member() {
        return member;
    }

    Map<TableKey, Map<Integer, Long>> holdings() {
        return holdings;
    }

    Map<Integer, Long> holdings(TableKey table) {
        return holdings.getOrDefault(table, Map.of());
    }

    /** The tables of which it may hold rows that this node lacks. */
    Set<TableKey> ahead() {
        return ahead;
    }

    /** Its last answer, unless it has stopped answering. */
    Optional<Status> status() {
        return Optional.ofNullable(status);
    }

    /** Whether this node has tried to reach it, and cannot. */
    synchronized boolean silent() {
        return compared && status == null;
    }

    /** Whether it has itself told this node of all that it had acknowledged by some moment. */
    synchronized boolean heardAt(long moment) {
        return status != null && knownAt(moment);
    }

    long lastHeardMicros() {
        return lastHeardMicros;
    }

    /** The last failure in dealing with it; empty if all is well. */
    String trouble() {
        return trouble;
    }

    void trouble(String what) {
        trouble = what;
    }

    /** Takes note that it holds at least some rows. */
    synchronized void holds(TableKey table, Map<Integer, Long> rows) {
        holdings.merge(table, rows, Holdings::max);
        learntSinceAsking.merge(table, rows, Holdings::max);
    }

    /** Works out again whether it is ahead in a table, and returns by how many rows. */
    long compare(TableKey table, Shelf shelf) {
        while (true) {
            Map<Integer, Long> theirs = holdings(table);
            long lacking = shelf.lacks(table, theirs);
            synchronized (this) {
                if (lacking > 0) {
                    ahead.add(table);
                    return lacking;
                }
                if (theirs.equals(holdings(table))) {
                    ahead.remove(table);
                    return 0;
                }
            }
        }
    }

    synchronized long beginProbe() {
        learntSinceAsking.clear();
        return System.nanoTime();
    }

    /** Takes note of what it holds, by its own word. */
    void learn(Status answer, Shelf shelf) {
        lastHeardMicros = Timestamps.now();
        synchronized (this) {
            holdings.keySet()
                    .removeIf(table -> !answer.holdings().containsKey(table)
                            && !learntSinceAsking.containsKey(table)
                            && !answer.unavailable().contains(table.dbms()));
            answer.holdings()
                    .forEach((table, rows) ->
                            holdings.put(table, Holdings.max(rows, learntSinceAsking.getOrDefault(table, Map.of()))));
            ahead.retainAll(holdings.keySet());
        }
        holdings.keySet().forEach(table -> compare(table, shelf));
    }

    void probeAnswered(long began, Status answer, Shelf shelf) {
        learn(answer, shelf);
        if (status == null) {
            trouble = "";
        }
        synchronized (this) {
            status = answer;
            resume();
            failedProbes = 0;
            conclude(answer.pushing() ? began + timeout / 2 : began);
        }
    }

    /** A probe that overran may only mean that this node was frozen, so it takes a second one to conclude. */
    synchronized boolean probeFailed(long began, String why) {
        long now = System.nanoTime();
        trouble = why;
        if (began - lastSeen < 0 || (++failedProbes == 1 && now - began >= timeout)) {
            return false;
        }
        status = null;
        conclude(now + timeout);
        return true;
    }

    /**
     * Whether it is silent and no query has come for a while. This node may then have been the one that was cut off, and
     * the query be the first sign of its return.
     */
    synchronized boolean worthAnotherLook(long moment) {
        return silent() && moment - lastQuery >= timeout / 2;
    }

    synchronized void queried() {
        lastQuery = System.nanoTime();
    }

    /** It answers after all, so the probes that have failed or are failing prove nothing. */
    synchronized void seen() {
        lastSeen = System.nanoTime();
        knownUntil = lastSeen - 3 * timeout;
    }

    private void conclude(long until) {
        compared = true;
        knownUntil = until;
        notifyAll();
    }

    synchronized boolean compared() {
        return compared;
    }

    /** Whether what it had acknowledged by some moment is known here, as far as it can be. */
    synchronized boolean knownAt(long moment) {
        return compared && knownUntil - moment >= 0;
    }

    synchronized boolean awaitKnownAt(long moment, long deadline) throws InterruptedException {
        while (!knownAt(moment) && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return knownAt(moment);
    }

    /** It has called. If it has started again since its last call, it deserves another try at once. */
    synchronized void calledFrom(long itsRun) {
        lastHeardMicros = Timestamps.now();
        if (run != itsRun) {
            run = itsRun;
            heldOffUntil.clear();
            resume();
        }
    }

    /** Whether a commit to a database waits for its copy. */
    boolean waitedFor(String dbms) {
        Long until = heldOffUntil.get(dbms);
        return !skipped && (until == null || until - System.nanoTime() < 0);
    }

    /** Grants a lease, if all commits have waited for its copy for so long that none still under way has skipped it. */
    synchronized boolean grantLease() {
        long now = System.nanoTime();
        long settled = now - timeout;
        boolean granted = !skipped
                && waitedForSince - settled < 0
                && heldOffUntil.values().stream().allMatch(until -> until - settled < 0);
        if (granted) {
            leaseGrantedUntil = now + timeout / 2;
        }
        return granted;
    }

    /** A commit that it has not heard of must not be acknowledged until then. */
    synchronized long leaseGrantedUntil() {
        return leaseGrantedUntil;
    }

    /** Commits go on without it: until it answers again, or for ten times as long as its refusal took. */
    synchronized void pushFailed(String dbms, long began, TarnException failure) {
        trouble = failure.getMessage();
        if (failure.code() == ErrorCode.UNREACHABLE) {
            skipped = true;
        } else {
            long now = System.nanoTime();
            heldOffUntil.put(dbms, now + Math.min(LONGEST_HOLD_OFF, 10 * (now - began)));
        }
    }

    private void resume() {
        if (skipped) {
            waitedForSince = System.nanoTime();
            skipped = false;
        }
    }
}
