package tarn.ha.state;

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
import tarn.api.ledger.ClusterMember;
import tarn.api.store.HighWaterMarks;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;

/**
 * What this node knows of another member: what it holds, whether it answers, and how recent that knowledge is.
 *
 * <p>A member that says that it is waiting for our copies grants a lease: for half a time-out it acknowledges no row that
 * it has not told us of. Queries need not ask it meanwhile.
 */
public final class RemoteReplica {
    private static final long MAX_BACKOFF_NANOS = TimeUnit.MINUTES.toNanos(1);

    public final AtomicLong rowsSent;
    public final AtomicLong rowsReceived;

    private final ClusterMember member;
    private final long timeoutNanos;
    private final Map<ReplicatedTable, Map<Integer, Long>> holdings = new ConcurrentHashMap<>();
    private final Map<ReplicatedTable, Map<Integer, Long>> learnedDuringProbe = new HashMap<>();
    private final Set<ReplicatedTable> tablesAhead = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> backoffUntil = new ConcurrentHashMap<>();
    private volatile @Nullable ReplicaStatus status;
    private volatile boolean pushSuspended;
    private volatile long synchronousSince;
    private volatile String lastError = "";
    private boolean compared;
    private long knownUntil;
    private int failedProbes;
    private long runId;
    private long lastQuery;
    private long lastSeen;
    private long leaseGrantedUntil;
    private volatile long lastHeardMicros;

    RemoteReplica(ClusterMember member, long lastHeardMicros, long timeoutNanos, Switchboard switchboard) {
        this.rowsSent = switchboard.retain("ha.sent." + member.id(), AtomicLong::new);
        this.rowsReceived = switchboard.retain("ha.received." + member.id(), AtomicLong::new);
        this.member = member;
        this.timeoutNanos = timeoutNanos;
        this.synchronousSince = System.nanoTime();
        this.lastSeen = synchronousSince;
        this.lastQuery = synchronousSince - timeoutNanos;
        this.lastHeardMicros = lastHeardMicros;
        // The bundle that this one replaces may have granted a lease just now.
        this.leaseGrantedUntil = synchronousSince + timeoutNanos / 2;
    }

    public ClusterMember member() {
        return member;
    }

    public Map<ReplicatedTable, Map<Integer, Long>> holdings() {
        return holdings;
    }

    public Map<Integer, Long> holdings(ReplicatedTable table) {
        return holdings.getOrDefault(table, Map.of());
    }

    /** The tables of which it may hold rows that this node lacks. */
    public Set<ReplicatedTable> tablesAhead() {
        return tablesAhead;
    }

    /** Its last answer, unless it has stopped answering. */
    public Optional<ReplicaStatus> status() {
        return Optional.ofNullable(status);
    }

    /** Whether this node has tried to reach it, and cannot. */
    public synchronized boolean isUnreachable() {
        return compared && status == null;
    }

    /** Whether it has itself told this node of all that it had acknowledged by some moment. */
    public synchronized boolean hasReportedAt(long atNanos) {
        return status != null && isKnownAt(atNanos);
    }

    public long lastHeardMicros() {
        return lastHeardMicros;
    }

    /** The last failure in dealing with it; empty if all is well. */
    public String lastError() {
        return lastError;
    }

    public void setLastError(String message) {
        lastError = message;
    }

    /** Takes note that it holds at least some rows. */
    public synchronized void recordHoldings(ReplicatedTable table, Map<Integer, Long> rows) {
        holdings.merge(table, rows, HighWaterMarks::max);
        learnedDuringProbe.merge(table, rows, HighWaterMarks::max);
    }

    /** Works out again whether it is ahead in a table, and returns by how many rows. */
    public long refreshLag(ReplicatedTable table, LocalReplica local) {
        while (true) {
            Map<Integer, Long> remote = holdings(table);
            long missing = local.missingRows(table, remote);
            synchronized (this) {
                if (missing > 0) {
                    tablesAhead.add(table);
                    return missing;
                }
                if (remote.equals(holdings(table))) {
                    tablesAhead.remove(table);
                    return 0;
                }
            }
        }
    }

    synchronized long beginProbe() {
        learnedDuringProbe.clear();
        return System.nanoTime();
    }

    /** Takes note of what it holds, by its own word. */
    public void applyStatus(ReplicaStatus answer, LocalReplica local) {
        lastHeardMicros = Timestamps.now();
        synchronized (this) {
            holdings.keySet()
                    .removeIf(table -> !answer.holdings().containsKey(table)
                            && !learnedDuringProbe.containsKey(table)
                            && !answer.unavailable().contains(table.dbms()));
            answer.holdings()
                    .forEach((table, rows) -> holdings.put(
                            table, HighWaterMarks.max(rows, learnedDuringProbe.getOrDefault(table, Map.of()))));
            tablesAhead.retainAll(holdings.keySet());
        }
        holdings.keySet().forEach(table -> refreshLag(table, local));
    }

    void onProbeAnswered(long startNanos, ReplicaStatus answer, LocalReplica local) {
        applyStatus(answer, local);
        if (status == null) {
            lastError = "";
        }
        synchronized (this) {
            status = answer;
            resumePushes();
            failedProbes = 0;
            markKnownUntil(answer.pushing() ? startNanos + timeoutNanos / 2 : startNanos);
        }
    }

    /** A probe that overran may only mean that this node was frozen, so it takes a second one to conclude. */
    synchronized boolean onProbeFailed(long startNanos, String reason) {
        long now = System.nanoTime();
        lastError = reason;
        if (startNanos - lastSeen < 0 || (++failedProbes == 1 && now - startNanos >= timeoutNanos)) {
            return false;
        }
        status = null;
        markKnownUntil(now + timeoutNanos);
        return true;
    }

    /**
     * Whether it is silent and no query has come for a while. This node may then have been the one that was cut off, and
     * the query be the first sign of its return.
     */
    synchronized boolean shouldPing(long atNanos) {
        return isUnreachable() && atNanos - lastQuery >= timeoutNanos / 2;
    }

    synchronized void onQuery() {
        lastQuery = System.nanoTime();
    }

    /** It answers after all, so the probes that have failed or are failing prove nothing. */
    synchronized void onPingAnswered() {
        lastSeen = System.nanoTime();
        knownUntil = lastSeen - 3 * timeoutNanos;
    }

    private void markKnownUntil(long until) {
        compared = true;
        knownUntil = until;
        notifyAll();
    }

    public synchronized boolean isCompared() {
        return compared;
    }

    /** Whether what it had acknowledged by some moment is known here, as far as it can be. */
    synchronized boolean isKnownAt(long atNanos) {
        return compared && knownUntil - atNanos >= 0;
    }

    synchronized boolean awaitKnownAt(long atNanos, long deadline) throws InterruptedException {
        while (!isKnownAt(atNanos) && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return isKnownAt(atNanos);
    }

    /** It has called. If it has started again since its last call, it deserves another try at once. */
    public synchronized void onCall(long callerRunId) {
        lastHeardMicros = Timestamps.now();
        if (runId != callerRunId) {
            runId = callerRunId;
            backoffUntil.clear();
            resumePushes();
        }
    }

    /** Whether a commit to a database waits for its copy. */
    public boolean isSynchronous(String dbms) {
        Long until = backoffUntil.get(dbms);
        return !pushSuspended && (until == null || until - System.nanoTime() < 0);
    }

    /** Grants a lease, if all commits have waited for its copy for so long that none still under way has skipped it. */
    public synchronized boolean grantLease() {
        long now = System.nanoTime();
        long cutoff = now - timeoutNanos;
        boolean granted = !pushSuspended
                && synchronousSince - cutoff < 0
                && backoffUntil.values().stream().allMatch(until -> until - cutoff < 0);
        if (granted) {
            leaseGrantedUntil = now + timeoutNanos / 2;
        }
        return granted;
    }

    /** A commit that it has not heard of must not be acknowledged until then. */
    public synchronized long leaseGrantedUntil() {
        return leaseGrantedUntil;
    }

    /** Commits go on without it: until it answers again, or for ten times as long as its refusal took. */
    public synchronized void onPushFailed(String dbms, long startNanos, TarnException failure) {
        lastError = failure.getMessage();
        if (failure.code() == ErrorCode.UNREACHABLE) {
            pushSuspended = true;
        } else {
            long now = System.nanoTime();
            backoffUntil.put(dbms, now + Math.min(MAX_BACKOFF_NANOS, 10 * (now - startNanos)));
        }
    }

    private void resumePushes() {
        if (pushSuspended) {
            synchronousSince = System.nanoTime();
            pushSuspended = false;
        }
    }
}
