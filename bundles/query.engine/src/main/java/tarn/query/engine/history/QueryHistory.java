package tarn.query.engine.history;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import tarn.api.command.Caller;
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.monitor.RequestObserver;
import tarn.api.wiring.Switchboard;
import tarn.query.engine.history.QueryTrace.QuerySnapshot;

/**
 * The running queries and the latest finished ones. Also keeps the query counters, which survive an update of this
 * bundle.
 */
public final class QueryHistory {
    private static final int MAX_FINISHED = 100;

    private final Switchboard switchboard;
    private final AtomicLong startedCount;
    private final AtomicLong failedCount;
    private final AtomicLong rowCount;
    private final AtomicLong totalNanos;
    private final Set<QueryTrace> running = new HashSet<>();
    private final Deque<QueryTrace> finished = new ArrayDeque<>();

    public QueryHistory(Switchboard switchboard) {
        this.switchboard = switchboard;
        startedCount = switchboard.retain("query.started", AtomicLong::new);
        failedCount = switchboard.retain("query.failed", AtomicLong::new);
        rowCount = switchboard.retain("query.rows", AtomicLong::new);
        totalNanos = switchboard.retain("query.nanos", AtomicLong::new);
    }

    public synchronized void begin(QueryTrace trace) {
        trace.assignId(startedCount.incrementAndGet());
        running.add(trace);
    }

    public void end(QueryTrace trace) {
        QuerySnapshot snapshot = trace.snapshot();
        recordFinished(trace, snapshot);
        for (RequestObserver observer : switchboard.all(RequestObserver.class)) {
            observer.queryFinished(snapshot.totalNanos());
        }
    }

    private synchronized void recordFinished(QueryTrace trace, QuerySnapshot snapshot) {
        failedCount.addAndGet(snapshot.error().isEmpty() ? 0 : 1);
        rowCount.addAndGet(snapshot.rows());
        totalNanos.addAndGet(snapshot.totalNanos());
        running.remove(trace);
        finished.add(trace);
        if (finished.size() > MAX_FINISHED) {
            finished.remove();
        }
    }

    /** Oldest first. */
    public synchronized List<QuerySnapshot> visibleTo(Caller viewer) {
        return Stream.concat(finished.stream(), running.stream())
                .filter(trace -> trace.isVisibleTo(viewer))
                .map(QueryTrace::snapshot)
                .sorted(Comparator.comparingLong(QuerySnapshot::id))
                .toList();
    }

    public synchronized List<MetricSample> samples() {
        return List.of(
                new MetricSample(
                        "tarn_queries_total", "Queries begun on this node.", Map.of(), (double) startedCount.get()),
                new MetricSample("tarn_queries_failed_total", "Queries that failed or were stopped.", Map.of(), (double)
                        failedCount.get()),
                new MetricSample(
                        "tarn_query_rows_total", "Rows that queries returned.", Map.of(), (double) rowCount.get()),
                new MetricSample(
                        "tarn_query_seconds_total", "Time spent in queries.", Map.of(), totalNanos.get() / 1e9),
                new MetricSample("tarn_queries_running", "Queries that are running.", Map.of(), running.size()));
    }
}
