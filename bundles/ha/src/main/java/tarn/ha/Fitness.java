package tarn.ha;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import tarn.api.ledger.UnheardMember;
import tarn.api.load.Replication.Completeness;
import tarn.api.query.Expr;
import tarn.api.store.Holdings;

/** Tells queries whether this member may answer for its cluster, and which rows every member has. */
record Fitness(Shelf shelf, Duties duties, Replicas replicas) {
    /** A gap of a few rows is usually a push on its way, and is worth a moment's wait. */
    private static final long FEW_ROWS = 20_000;

    private static final Duration MOMENT = Duration.ofMillis(500);
    private static final long POLL_MILLIS = 2;

    /** How complete this member's rows of a table are, given the members whose rows were just relayed. */
    Completeness completeness(TableKey table, Set<Integer> relayed) {
        return completeness(table.dbms()::equals, table::equals, relayed);
    }

    /** Why this member cannot answer for some table, if it cannot. */
    Optional<String> behind() {
        return completeness(dbms -> true, table -> true, Set.of()).behind();
    }

    private Completeness completeness(Predicate<String> databases, Predicate<TableKey> tables, Set<Integer> relayed) {
        Optional<String> behind = duties.gaps().stream()
                .filter(tables)
                .findAny()
                .map(gap -> "This member skipped the rows of " + gap + " from before its consumer's start_date.");
        List<UnheardMember> unreached = new ArrayList<>(0);
        long asked = System.nanoTime();
        try {
            for (Replica replica : replicas.all()) {
                if (relayed.contains(replica.member().id())) {
                    continue;
                }
                boolean known = replicas.awaitKnownAt(replica, asked);
                // One that cannot read the database says no more of its rows than one that is silent.
                boolean unreadable = replica.status()
                        .filter(status -> status.unavailable().stream().anyMatch(databases))
                        .isPresent();
                if (!replica.heardAt(asked) || unreadable) {
                    unreached.add(new UnheardMember(replica.member(), replica.lastHeardMicros()));
                }
                if (behind.isEmpty()) {
                    behind = known
                            ? lacking(replica, tables).or(() -> lost(replica, tables))
                            : Optional.of("This member has yet to compare its rows with "
                                    + replica.member().name() + ".");
                }
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            behind = Optional.of("This member is stopping.");
        }
        return new Completeness(behind, unreached);
    }

    private Optional<String> lacking(Replica replica, Predicate<TableKey> tables) throws InterruptedException {
        long deadline = System.nanoTime() + MOMENT.toNanos();
        for (TableKey table : replica.ahead().stream().filter(tables).toList()) {
            Map<Integer, Long> theirs = replica.holdings(table);
            for (long rows = shelf.lacks(table, theirs); rows > 0; rows = shelf.lacks(table, theirs)) {
                if (rows > FEW_ROWS || replica.status().isEmpty() || System.nanoTime() - deadline > 0) {
                    return Optional.of("This member is behind: it lacks %d rows of %s that %s holds."
                            .formatted(rows, table, replica.member().name()));
                }
                TimeUnit.MILLISECONDS.sleep(POLL_MILLIS);
            }
        }
        return Optional.empty();
    }

    /** Rows that only the replica had, and has lost, are missing from this member's answer too. */
    private Optional<String> lost(Replica replica, Predicate<TableKey> tables) {
        return replica.status().map(Status::lost).orElse(Map.of()).entrySet().stream()
                .filter(lost -> tables.test(lost.getKey()) && shelf.lacks(lost.getKey(), lost.getValue()) > 0)
                .findAny()
                .map(lost -> "This member lacks rows of %s that %s acknowledged and has lost. Run 'test data' there."
                        .formatted(lost.getKey(), replica.member().name()));
    }

    /** The bounds are named even if they take in all that is here now, since more may arrive before the scan. */
    Optional<Expr> committed(TableKey table) {
        if (replicas.all().isEmpty()) {
            return Optional.empty();
        }
        Map<Integer, Long> everywhere = new HashMap<>(shelf.holdings(table));
        for (Replica replica : replicas.all()) {
            Map<Integer, Long> theirs = replica.holdings(table);
            everywhere.replaceAll((member, rowId) -> Math.min(rowId, theirs.getOrDefault(member, 0L)));
        }
        return Optional.of(Holdings.rowsOf(everywhere));
    }
}
