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
 * What this node knows of another member: its high-water marks, whether it is reachable, and how recent that knowledge
 * is.
 *
 * <p>A member that pushes its commits here synchronously grants a lease with its status: for half a timeout it
 * acknowledges no row without telling this node. Queries need not probe it during the lease.
 */
public final class RemoteReplica {
    private static final long MAX_BACKOFF_NANOS = TimeUnit.MINUTES.toNanos(1);

    public final AtomicLong rowsSent;
    public final AtomicLong rowsReceived;

    private final ClusterMember member;
    private final long timeoutNanos;
    private final Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks = new ConcurrentHashMap<>();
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

    public Map<ReplicatedTable, Map<Integer, Long>> highWaterMarks() {
        return highWaterMarks;
    }

    public Map<Integer, Long> highWaterMarks(ReplicatedTable table) {
        return highWaterMarks.getOrDefault(table, Map.of());
    }

    /** The high-water marks of the rows that are both within {@code marks} and held by it. */
    public Map<Integer, Long> commonMarks(ReplicatedTable table, Map<Integer, Long> marks) {
        Map<Integer, Long> remote = highWaterMarks(table);
        Map<Integer, Long> common = new HashMap<>(marks);
        common.replaceAll((origin, rowId) -> Math.min(rowId, remote.getOrDefault(origin, 0L)));
        return common;
    }

    /** The tables of which it may hold rows that this node lacks. */
    public Set<ReplicatedTable> tablesAhead() {
        return tablesAhead;
    }

    /** Its last status; empty while it is unreachable. */
    public Optional<ReplicaStatus> status() {
        return Optional.ofNullable(status);
    }

    /** Whether this node has tried to reach it, and cannot. */
    public synchronized boolean isUnreachable() {
        return compared && status == null;
    }

    /** Whether the replica's own reports cover every row that it had acknowledged by the given time. */
    public synchronized boolean hasReportedAt(long atNanos) {
        return status != null && isKnownAt(atNanos);
    }

    public long lastHeardMicros() {
        return lastHeardMicros;
    }

    /** The error of the last failed call to it; empty once it has recovered. */
    public String lastError() {
        return lastError;
    }

    public void setLastError(String message) {
        lastError = message;
    }

    /** Records that it holds at least these rows. */
    public synchronized void recordMarks(ReplicatedTable table, Map<Integer, Long> rows) {
        highWaterMarks.merge(table, rows, HighWaterMarks::max);
        learnedDuringProbe.merge(table, rows, HighWaterMarks::max);
    }

    /** Recomputes whether it is ahead of this node in a table, and returns by how many rows. */
    public long refreshLag(ReplicatedTable table, LocalReplica local) {
        while (true) {
            Map<Integer, Long> remote = highWaterMarks(table);
            long missing = local.missingRows(table, remote);
            synchronized (this) {
                if (missing > 0) {
                    tablesAhead.add(table);
                    return missing;
                }
                if (remote.equals(highWaterMarks(table))) {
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

    /** Replaces its high-water marks with those it reported, keeping any higher ones learned during the probe. */
    public void applyStatus(ReplicaStatus reported, LocalReplica local) {
        lastHeardMicros = Timestamps.now();
        synchronized (this) {
            highWaterMarks
                    .keySet()
                    .removeIf(table -> !reported.highWaterMarks().containsKey(table)
                            && !learnedDuringProbe.containsKey(table)
                            && !reported.unavailable().contains(table.dbms()));
            reported.highWaterMarks()
                    .forEach((table, rows) -> highWaterMarks.put(
                            table, HighWaterMarks.max(rows, learnedDuringProbe.getOrDefault(table, Map.of()))));
            tablesAhead.retainAll(highWaterMarks.keySet());
        }
        highWaterMarks.keySet().forEach(table -> refreshLag(table, local));
    }

    void onProbeAnswered(long startNanos, ReplicaStatus reported, LocalReplica local) {
        applyStatus(reported, local);
        if (status == null) {
            lastError = "";
        }
        synchronized (this) {
            status = reported;
            resumePushes();
            failedProbes = 0;
            markKnownUntil(reported.pushing() ? startNanos + timeoutNanos / 2 : startNanos);
        }
    }

    /**
     * Returns whether the replica is now marked unreachable. A first probe that overran its timeout does not count,
     * since this node may have been paused.
     */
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
     * Whether it is marked unreachable and no query has come for a while. This node may then be the one that was cut
     * off, and the query may be the first sign that the network is back.
     */
    synchronized boolean shouldPing(long atNanos) {
        return isUnreachable() && atNanos - lastQuery >= timeoutNanos / 2;
    }

    synchronized void onQuery() {
        lastQuery = System.nanoTime();
    }

    /** It is reachable after all, so earlier probes are discarded, including those still in flight. */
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

    /**
     * Whether a probe, answered or failed, is recent enough to cover the rows that it had acknowledged by the given
     * time.
     */
    synchronized boolean isKnownAt(long atNanos) {
        return compared && knownUntil - atNanos >= 0;
    }

    synchronized boolean awaitKnownAt(long atNanos, long deadline) throws InterruptedException {
        while (!isKnownAt(atNanos) && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        return isKnownAt(atNanos);
    }

    /** Records a call from the replica. A new run id means that it has restarted, so pushes resume at once. */
    public synchronized void onCall(long callerRunId) {
        lastHeardMicros = Timestamps.now();
        if (runId != callerRunId) {
            runId = callerRunId;
            backoffUntil.clear();
            resumePushes();
        }
    }

    /** Whether commits to a database are pushed to it before they are acknowledged. */
    public boolean isSynchronous(String dbms) {
        Long until = backoffUntil.get(dbms);
        return !pushSuspended && (until == null || until - System.nanoTime() < 0);
    }

    /**
     * Grants a lease if pushes to it have been synchronous for a whole timeout, so that no commit in flight skipped it.
     */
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

    /** A commit that was not pushed to it must not be acknowledged before this time. */
    public synchronized long leaseGrantedUntil() {
        return leaseGrantedUntil;
    }

    /**
     * Suspends pushes: until it answers again if it is unreachable, or else for ten times as long as the failed push
     * took.
     */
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
