package tarn.ha;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.Expr;
import tarn.api.replication.Replication.Completeness;
import tarn.api.store.HighWaterMarks;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicaMonitor;
import tarn.ha.state.ReplicationSettings;

/** Tells queries whether this member may answer for its cluster, and which rows every member has. */
record CompletenessChecker(LocalReplica local, ReplicationSettings settings, ReplicaMonitor replicas) {
    /** A gap this small is usually a push in flight, so a query waits briefly for it. */
    private static final long MAX_AWAITED_ROWS = 20_000;

    private static final Duration PUSH_WAIT = Duration.ofMillis(500);
    private static final long POLL_MILLIS = 2;

    /** How complete this member's rows of a table are, given the members whose rows were just relayed. */
    Completeness completeness(ReplicatedTable table, Set<Integer> relayed) {
        return completeness(table.dbms()::equals, table::equals, relayed);
    }

    /** Why this member cannot answer for some table, if it cannot. */
    Optional<String> reasonBehind() {
        return completeness(dbms -> true, table -> true, Set.of()).behind();
    }

    private Completeness completeness(
            Predicate<String> databases, Predicate<ReplicatedTable> tables, Set<Integer> relayed) {
        Optional<String> behind = settings.gaps().stream()
                .filter(tables)
                .findAny()
                .map(gap -> "This member skipped the rows of " + gap + " from before its consumer's start_date.");
        List<UnheardMember> unreached = new ArrayList<>(0);
        long askedNanos = System.nanoTime();
        try {
            for (RemoteReplica replica : replicas.all()) {
                if (relayed.contains(replica.member().id())) {
                    continue;
                }
                boolean known = replicas.awaitKnownAt(replica, askedNanos);
                // A member that cannot read the database counts as unheard, since it cannot report its rows.
                boolean unreadable = replica.status()
                        .filter(status -> status.unavailable().stream().anyMatch(databases))
                        .isPresent();
                if (!replica.hasReportedAt(askedNanos) || unreadable) {
                    unreached.add(new UnheardMember(replica.member(), replica.lastHeardMicros()));
                }
                if (behind.isEmpty()) {
                    behind = known
                            ? describeMissingRows(replica, tables).or(() -> describeLostRows(replica, tables))
                            : Optional.of("This member has yet to compare its rows with "
                                    + replica.member().name() + ".");
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            behind = Optional.of("This member is stopping.");
        }
        return new Completeness(behind, unreached);
    }

    private Optional<String> describeMissingRows(RemoteReplica replica, Predicate<ReplicatedTable> tables)
            throws InterruptedException {
        long deadline = System.nanoTime() + PUSH_WAIT.toNanos();
        for (ReplicatedTable table :
                replica.tablesAhead().stream().filter(tables).toList()) {
            Map<Integer, Long> remote = replica.highWaterMarks(table);
            for (long rows = local.missingRows(table, remote); rows > 0; rows = local.missingRows(table, remote)) {
                if (rows > MAX_AWAITED_ROWS || replica.status().isEmpty() || System.nanoTime() - deadline > 0) {
                    return Optional.of("This member is behind: it lacks %d rows of %s that %s holds."
                            .formatted(rows, table, replica.member().name()));
                }
                TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
            }
        }
        return Optional.empty();
    }

    /** Rows that only the replica had, and has lost, are missing from this member's answer too. */
    private Optional<String> describeLostRows(RemoteReplica replica, Predicate<ReplicatedTable> tables) {
        return replica.status().map(ReplicaStatus::lost).orElse(Map.of()).entrySet().stream()
                .filter(lost -> tables.test(lost.getKey()) && local.missingRows(lost.getKey(), lost.getValue()) > 0)
                .findAny()
                .map(lost -> "This member lacks rows of %s that %s acknowledged and has lost. Run 'test data' there."
                        .formatted(lost.getKey(), replica.member().name()));
    }

    /**
     * A filter for the rows that every member has. It is returned even if it matches all local rows, since more may
     * arrive before the scan.
     */
    Optional<Expr> committedRowsFilter(ReplicatedTable table) {
        return replicas.all().isEmpty() ? Optional.empty() : Optional.of(HighWaterMarks.rowsOf(commonMarks(table)));
    }

    Map<Integer, Long> commonMarks(ReplicatedTable table) {
        Map<Integer, Long> common = local.highWaterMarks(table);
        for (RemoteReplica replica : replicas.all()) {
            common = replica.commonMarks(table, common);
        }
        return common;
    }
}
