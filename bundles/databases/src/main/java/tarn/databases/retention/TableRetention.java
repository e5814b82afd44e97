package tarn.databases.retention;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;

/** Applies one rule to its table: as the cut-off moves, and when rows have arrived that may be expired already. */
final class TableRetention {
    private static final Duration LATE_ROWS_INTERVAL = Duration.ofSeconds(3);

    /** Looking for late rows may take a fiftieth of the time, since a table without an index is read whole. */
    private static final int LATE_ROWS_REST = 50;

    private static final Duration RETRY_INTERVAL = Duration.ofSeconds(10);
    private static final long NONE = Long.MIN_VALUE;

    private final RetentionRule rule;
    private final boolean setBeforeStart;
    private final DatabaseCatalog databases;
    private final RowExpiry expiry;
    private final ClusterTurn turn;

    private boolean brief;
    private long movedNanos;
    private long nextLookNanos = System.nanoTime();
    private Map<Integer, Long> seenMarks = Map.of();
    private @Nullable Long dueNanos;
    private volatile long cutoff = NONE;
    private volatile String state = "Starting";

    TableRetention(
            RetentionRule rule, boolean setBeforeStart, DatabaseCatalog databases, RowExpiry expiry, ClusterTurn turn) {
        this.rule = rule;
        this.setBeforeStart = setBeforeStart;
        this.databases = databases;
        this.expiry = expiry;
        this.turn = turn;
    }

    RetentionRule rule() {
        return rule;
    }

    /** The time before which rows were last looked for; empty before the first time. */
    Optional<Long> cutoff() {
        return Optional.of(cutoff).filter(time -> time != NONE);
    }

    /** Whether the period is so short that losing minutes of the rule's time would show. */
    boolean isBrief() {
        return brief;
    }

    String state() {
        return state;
    }

    /** Removes the expired rows if that is due. A failure is reported once, and tried again. */
    void apply(long nowMicros, ErrorLog errors) {
        long nanos = System.nanoTime();
        try {
            if (isDue(nanos, nowMicros)) {
                state = removeExpired(nanos);
            }
        } catch (RuntimeException thrown) {
            TarnException failure = TarnException.of("remove the expired rows", thrown);
            String failed = "Failed. " + failure.getMessage();
            if (!failed.equals(state) && !Thread.currentThread().isInterrupted()) {
                errors.add("The retention of %s cannot be applied. %s".formatted(rule.key(), failure.getMessage()));
            }
            state = failed;
            dueNanos = Objects.requireNonNullElse(dueNanos, nanos);
            nextLookNanos = System.nanoTime() + RETRY_INTERVAL.toNanos();
        }
    }

    private boolean isDue(long nanos, long nowMicros) {
        boolean mayLook = nanos - nextLookNanos >= 0;
        if (dueNanos != null && !mayLook) {
            return false;
        }
        long latest = rule.period().cutoffMicros(nowMicros);
        if (cutoff == NONE
                || latest < cutoff
                || nanos - movedNanos >= rule.interval().toNanos()) {
            cutoff = latest;
            movedNanos = nanos;
            brief = rule.period().length().toHours() < 1;
            return true;
        }
        return dueNanos != null || (mayLook && !seenMarks.equals(databases.highWaterMarks(rule.dbms(), rule.table())));
    }

    /** Returns the state. */
    private String removeExpired(long nanos) {
        Schema schema = databases.schema(rule.dbms(), rule.table()).orElse(Schema.EMPTY);
        if (schema.find(rule.column())
                .filter(column -> column.type() != ColumnType.TIMESTAMP)
                .isPresent()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Its time column '%s' no longer holds times. Run: alter table %s alter column %1$s type timestamp"
                            .formatted(rule.column(), rule.table()));
        }
        Map<Integer, Long> marks = databases.highWaterMarks(rule.dbms(), rule.table());
        DropRecord.PartitionRange range = DropRecord.PartitionRange.before(rule.column(), cutoff);
        boolean found = expiry.hasRows(rule.dbms(), rule.table(), range);
        long rest = Math.max(LATE_ROWS_INTERVAL.toNanos(), (System.nanoTime() - nanos) * LATE_ROWS_REST);
        if (found) {
            range = DropRecord.PartitionRange.before(
                    rule.column(), expiry.limitCutoff(rule.dbms(), rule.table(), cutoff));
            found = range.to() == cutoff || expiry.hasRows(rule.dbms(), rule.table(), range);
        }
        if (found) {
            long since = Objects.requireNonNullElse(dueNanos, nanos);
            dueNanos = since;
            Optional<String> wait =
                    turn.reasonToWait(rule.dbms(), rule.table(), Duration.ofNanos(nanos - since), setBeforeStart);
            if (wait.isPresent() || !isStillSet()) {
                nextLookNanos = nanos;
                return "Waiting. " + wait.orElse("The rule has changed.");
            }
            expiry.remove(rule.dbms(), rule.table(), range);
        }
        dueNanos = null;
        seenMarks = marks;
        nextLookNanos = nanos + Math.min(rest, rule.interval().toNanos());
        return "Applied";
    }

    /** A change to the rule may have arrived while the replicas were asked. */
    private boolean isStillSet() {
        return databases
                .schema(rule.dbms(), rule.table())
                .flatMap(schema -> RetentionRule.of(rule.dbms(), rule.table(), schema))
                .equals(Optional.of(rule));
    }
}
