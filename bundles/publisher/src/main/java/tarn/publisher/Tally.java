package tarn.publisher;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import tarn.api.load.Delivery;
import tarn.api.node.ErrorLog;
import tarn.api.wiring.Switchboard;

/** What the publisher has done since the node started, and what is troubling it now. */
final class Tally {
    /** What is counted for each table. Updates of the bundle keep the counts by position. */
    enum Count {
        FILES,
        FILE_ROWS,
        STREAM_CALLS,
        STREAM_ROWS,
        BATCHES_DELIVERED,
        ROWS_DELIVERED,
        ROWS_REFUSED
    }

    private final ErrorLog errorLog;
    private final Map<String, AtomicLongArray> counts;
    private final Map<String, String> refusals;
    private final Map<String, String> troubles = new ConcurrentHashMap<>();
    private volatile boolean silent;

    Tally(Switchboard switchboard, ErrorLog errorLog) {
        this.errorLog = errorLog;
        this.counts = switchboard.retain("publisher.counts", ConcurrentHashMap::new);
        this.refusals = switchboard.retain("publisher.refusals", ConcurrentHashMap::new);
    }

    void received(Delivery delivery, long rows) {
        String table = delivery.dbms() + "." + delivery.table();
        add(table, delivery.streaming() ? Count.STREAM_CALLS : Count.FILES, 1);
        add(table, delivery.streaming() ? Count.STREAM_ROWS : Count.FILE_ROWS, rows);
    }

    void delivered(Lane lane, long rows) {
        add(lane.tableName(), Count.BATCHES_DELIVERED, 1);
        add(lane.tableName(), Count.ROWS_DELIVERED, rows);
    }

    void refused(Lane lane, long rows, String reason) {
        refusals.put(lane.tableName(), reason);
        errorLog.add("Publisher: " + rows + " rows of " + lane.tableName() + " were refused. " + reason);
        add(lane.tableName(), Count.ROWS_REFUSED, rows);
    }

    /** Logs a failure that will be tried again, once for as long as it stays the same. */
    void trouble(String subject, String reason) {
        if (!silent && !reason.equals(troubles.put(subject, reason))) {
            errorLog.add("Publisher: the rows stay in the spool. " + reason);
        }
    }

    void recovered(String subject) {
        troubles.remove(subject);
    }

    /** Failures from here on are the publisher's own doing. */
    void silence() {
        silent = true;
    }

    String troubleOf(String subject) {
        return troubles.getOrDefault(subject, "");
    }

    String lastRefusalOf(String table) {
        return refusals.getOrDefault(table, "");
    }

    Set<String> tables() {
        return counts.keySet();
    }

    @SuppressWarnings("EnumOrdinal") // The counts outlive this class, so they cannot be keyed by it.
    long get(String table, Count count) {
        AtomicLongArray all = counts.get(table);
        return all == null ? 0 : all.get(count.ordinal());
    }

    @SuppressWarnings("EnumOrdinal") // As above.
    private void add(String table, Count count, long more) {
        counts.computeIfAbsent(table, name -> new AtomicLongArray(Count.values().length))
                .addAndGet(count.ordinal(), more);
    }
}
