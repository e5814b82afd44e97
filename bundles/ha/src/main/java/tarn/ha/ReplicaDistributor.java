package tarn.ha;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import tarn.api.error.TarnException;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.RowSegment;
import tarn.ha.protocol.ReplicaClient;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationPayload;
import tarn.ha.state.InFlightCommits.InFlightCommit;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicaMonitor;
import tarn.ha.state.ReplicationSettings;

/**
 * Pushes rows to the replicas: each commit before its reply, and missing rows to a replica that does not pull.
 *
 * @param pushLocks by database. A commit takes the lock before it lets the next begin, so replicas receive commits in
 *     order.
 */
record ReplicaDistributor(
        LocalReplica local,
        ReplicaClient client,
        ReplicationSettings settings,
        ReplicaMonitor replicas,
        Map<String, Object> pushLocks) {
    /** A reply waits while a gap of up to this many rows is filled. A longer gap is left to {@link ReplicaCatchUp}. */
    private static final long MAX_INLINE_GAP_ROWS = 100_000;

    /**
     * The result of pushing a commit. A replica that was only notified did not store it, but knows that it is behind.
     */
    private enum PushResult {
        STORED,
        NOTIFIED,
        NOT_SENT
    }

    /** @param leasesEnd when no replica that was passed over counts on getting every commit any longer */
    private record PushOutcome(int copies, long leasesEnd) {}

    ReplicaDistributor(
            LocalReplica local, ReplicaClient client, ReplicationSettings settings, ReplicaMonitor replicas) {
        this(local, client, settings, replicas, new ConcurrentHashMap<>());
    }

    int commit(String dbms, List<RowSegment> segments, Runnable onStored) {
        List<RowSegment> nonEmpty = RowSegment.nonEmpty(segments);
        try (InFlightCommit commit = local.beginCommit(dbms)) {
            List<RowSegment> stored = nonEmpty.isEmpty() ? List.of() : local.append(dbms, nonEmpty, commit);
            List<RowSegment> pushed = new ArrayList<>(stored);
            segments.stream().filter(RowSegment::isEmpty).forEach(pushed::add);
            PushOutcome outcome;
            synchronized (pushLocks.computeIfAbsent(dbms, name -> new Object())) {
                onStored.run();
                outcome = pushToAll(dbms, pushed);
            }
            sleepUntil(outcome.leasesEnd);
            commit.show(stored);
            return outcome.copies;
        }
    }

    /** A change is pushed as a catch-up to it, after the rows that it may name. So it needs no turn among the loads. */
    void commitChange(ReplicatedTable table, int origin, IntConsumer store) {
        try (InFlightCommit commit = local.beginCommit(table.dbms())) {
            commit.hideAfter(table.table(), -origin, local.lastRowId(table, -origin));
            store.accept(origin);
            List<RowSegment> positions = new ArrayList<>();
            HighWaterMarks.rowsFirst(local.highWaterMarks(table)).forEach((member, last) -> {
                if (member == -origin || !HighWaterMarks.countsChanges(member)) {
                    positions.add(RowSegment.at(table.table(), member, last));
                }
            });
            if (!positions.isEmpty()) {
                sleepUntil(pushToAll(table.dbms(), positions).leasesEnd);
            }
            commit.show(positions.stream().filter(RowSegment::isChange).toList());
        }
    }

    private PushOutcome pushToAll(String dbms, List<RowSegment> segments) {
        List<RemoteReplica> others = replicas.all();
        int copies = 1;
        long leasesEnd = System.nanoTime();
        for (RemoteReplica replica : others.isEmpty() || local.isReplicated(dbms) ? others : List.<RemoteReplica>of()) {
            PushResult result = settings.isDistributing() && replica.isSynchronous(dbms)
                    ? pushCommit(replica, dbms, segments)
                    : PushResult.NOT_SENT;
            copies += result == PushResult.STORED ? 1 : 0;
            if (result == PushResult.NOT_SENT && replica.leaseGrantedUntil() - leasesEnd > 0) {
                leasesEnd = replica.leaseGrantedUntil();
            }
        }
        return new PushOutcome(copies, leasesEnd);
    }

    private static void sleepUntil(long deadlineNanos) {
        try {
            TimeUnit.NANOSECONDS.sleep(deadlineNanos - System.nanoTime());
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** The rows are already stored locally, so no failure may reach the caller. */
    private PushResult pushCommit(RemoteReplica replica, String dbms, List<RowSegment> segments) {
        long startNanos = System.nanoTime();
        try {
            List<Long> remoteRowIds = push(replica, local.payloadOf(dbms, false, segments));
            boolean allStored = true;
            for (int i = 0; i < segments.size(); i++) {
                RowSegment segment = segments.get(i);
                allStored &=
                        segment.upTo() - remoteRowIds.get(i) <= MAX_INLINE_GAP_ROWS + segment.upTo() - segment.after()
                                && fillGap(
                                        replica,
                                        new ReplicatedTable(dbms, segment.table()),
                                        segment.member(),
                                        remoteRowIds.get(i),
                                        segment.upTo());
            }
            return allStored ? PushResult.STORED : PushResult.NOTIFIED;
        } catch (RuntimeException | OutOfMemoryError failure) {
            replica.onPushFailed(
                    dbms,
                    startNanos,
                    TarnException.of("copy rows to " + replica.member().name(), failure));
            return PushResult.NOT_SENT;
        }
    }

    /**
     * Pushes one payload for each origin whose rows a replica lacks in a table. Returns whether the replica advanced.
     */
    boolean pushMissing(RemoteReplica replica, ReplicatedTable table, Map<Integer, Long> localMarks) {
        boolean progress = false;
        for (Map.Entry<Integer, Long> origin :
                HighWaterMarks.rowsFirst(localMarks).entrySet()) {
            long remoteRowId = replica.highWaterMarks(table).getOrDefault(origin.getKey(), 0L);
            progress |= remoteRowId < origin.getValue()
                    && pushNext(replica, table, origin.getKey(), remoteRowId) > remoteRowId;
        }
        return progress;
    }

    private boolean fillGap(RemoteReplica replica, ReplicatedTable table, int origin, long from, long upTo) {
        long remoteRowId = from;
        while (remoteRowId < upTo) {
            long advanced = pushNext(replica, table, origin, remoteRowId);
            if (advanced <= remoteRowId) {
                return false;
            }
            remoteRowId = advanced;
        }
        return true;
    }

    private long pushNext(RemoteReplica replica, ReplicatedTable table, int origin, long after) {
        long since = origin == replica.member().id()
                ? ReplicationSettings.NO_START_DATE
                : replica.status().map(ReplicaStatus::sinceMicros).orElse(ReplicationSettings.NO_START_DATE);
        return push(replica, local.nextPayload(table, origin, after, since)).get(0);
    }

    private List<Long> push(RemoteReplica replica, ReplicationPayload payload) {
        List<Long> remoteRowIds = client.push(replica.member(), payload);
        for (int i = 0; i < remoteRowIds.size(); i++) {
            RowSegment segment = payload.segments().get(i);
            ReplicatedTable table = new ReplicatedTable(payload.dbms(), segment.table());
            replica.recordMarks(table, Map.of(segment.member(), remoteRowIds.get(i)));
            if (remoteRowIds.get(i) > segment.upTo()) {
                replica.refreshLag(table, local);
            } else if (remoteRowIds.get(i) == segment.upTo()) {
                replica.rowsSent.addAndGet(RowSegment.rows(List.of(segment)));
            }
        }
        replica.setLastError("");
        return remoteRowIds;
    }
}
