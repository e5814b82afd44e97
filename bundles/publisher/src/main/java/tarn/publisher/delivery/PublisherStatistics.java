package tarn.publisher.delivery;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import tarn.api.load.IngestRequest;
import tarn.api.node.ErrorLog;
import tarn.api.wiring.Switchboard;
import tarn.publisher.spool.SpoolQueueKey;

/** The publisher's counts since the node started, and its current errors. */
public final class PublisherStatistics {
    /** The counters of each table. Do not reorder them: a bundle update keeps the counts by ordinal. */
    public enum PublisherCounter {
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
    private final Map<String, String> lastErrors = new ConcurrentHashMap<>();
    private volatile boolean closing;

    public PublisherStatistics(Switchboard switchboard, ErrorLog errorLog) {
        this.errorLog = errorLog;
        this.counts = switchboard.retain("publisher.counts", ConcurrentHashMap::new);
        this.refusals = switchboard.retain("publisher.refusals", ConcurrentHashMap::new);
    }

    public void recordReceived(IngestRequest request, long rows) {
        String table = request.dbms() + "." + request.table();
        add(table, request.streaming() ? PublisherCounter.STREAM_CALLS : PublisherCounter.FILES, 1);
        add(table, request.streaming() ? PublisherCounter.STREAM_ROWS : PublisherCounter.FILE_ROWS, rows);
    }

    void recordDelivered(SpoolQueueKey queue, long rows) {
        add(queue.tableName(), PublisherCounter.BATCHES_DELIVERED, 1);
        add(queue.tableName(), PublisherCounter.ROWS_DELIVERED, rows);
    }

    void recordRefused(SpoolQueueKey queue, long rows, String reason) {
        refusals.put(queue.tableName(), reason);
        errorLog.add("Publisher: " + rows + " rows of " + queue.tableName() + " were refused. " + reason);
        add(queue.tableName(), PublisherCounter.ROWS_REFUSED, rows);
    }

    /** Logs a failure that will be retried. The same failure is logged only once in a row. */
    void reportError(String subject, String reason) {
        if (!closing && !reason.equals(lastErrors.put(subject, reason))) {
            errorLog.add("Publisher: the rows stay in the spool. " + reason);
        }
    }

    void clearError(String subject) {
        lastErrors.remove(subject);
    }

    /** Call on shutdown, whose cancelled calls are not worth reporting. */
    void stopReportingErrors() {
        closing = true;
    }

    public String lastErrorOf(String subject) {
        return lastErrors.getOrDefault(subject, "");
    }

    public String lastRefusalOf(String table) {
        return refusals.getOrDefault(table, "");
    }

    public Set<String> tables() {
        return counts.keySet();
    }

    @SuppressWarnings("EnumOrdinal") // The counts outlive this class, so they cannot be keyed by it.
    public long get(String table, PublisherCounter counter) {
        AtomicLongArray all = counts.get(table);
        return all == null ? 0 : all.get(counter.ordinal());
    }

    @SuppressWarnings("EnumOrdinal") // As above.
    private void add(String table, PublisherCounter counter, long amount) {
        counts.computeIfAbsent(table, name -> new AtomicLongArray(PublisherCounter.values().length))
                .addAndGet(counter.ordinal(), amount);
    }
}
