package tarn.ha;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import tarn.api.query.Expr;
import tarn.api.store.Holdings;

/** Tells queries whether this member may answer for its cluster, and which rows every member has. */
record Fitness(Shelf shelf, Duties duties, Replicas replicas) {
    /** A gap of a few rows is usually a push on its way, and is worth a moment's wait. */
    private static final long FEW_ROWS = 20_000;

    private static final Duration MOMENT = Duration.ofMillis(500);
    private static final long POLL_MILLIS = 2;

    Optional<String> behind() {
        Optional<TableKey> gap = duties.gaps().stream().findAny();
        if (gap.isPresent()) {
            return Optional.of(
                    "This member skipped the rows of " + gap.get() + " from before its consumer's start_date.");
        }
        long asked = System.nanoTime();
        try {
            for (Replica replica : replicas.all()) {
                if (!replicas.awaitKnownAt(replica, asked)) {
                    return Optional.of("This member has yet to compare its rows with "
                            + replica.member().name() + ".");
                }
                Optional<String> lacking = lacking(replica);
                if (lacking.isPresent()) {
                    return lacking;
                }
            }
            return Optional.empty();
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return Optional.of("This member is stopping.");
        }
    }

    private Optional<String> lacking(Replica replica) throws InterruptedException {
        long deadline = System.nanoTime() + MOMENT.toNanos();
        for (TableKey table : replica.ahead()) {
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
