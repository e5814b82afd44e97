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
import tarn.api.monitor.MetricSource;
import tarn.api.monitor.RequestObserver;
import tarn.api.wiring.Switchboard;

/** The queries that are running and the latest that have ended, and counts of them all, which outlive an update. */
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
        QueryTrace.QuerySnapshot querySnapshot = trace.summary();
        recordFinished(trace, querySnapshot);
        for (RequestObserver observer : switchboard.all(RequestObserver.class)) {
            observer.queryFinished(querySnapshot.totalNanos());
        }
    }

    private synchronized void recordFinished(QueryTrace trace, QueryTrace.QuerySnapshot querySnapshot) {
        failedCount.addAndGet(querySnapshot.error().isEmpty() ? 0 : 1);
        rowCount.addAndGet(querySnapshot.rows());
        totalNanos.addAndGet(querySnapshot.totalNanos());
        running.remove(trace);
        finished.add(trace);
        if (finished.size() > MAX_FINISHED) {
            finished.remove();
        }
    }

    /** Oldest first. */
    public synchronized List<QueryTrace.QuerySnapshot> visibleTo(Caller viewer) {
        return Stream.concat(finished.stream(), running.stream())
                .filter(trace -> trace.isVisibleTo(viewer))
                .map(QueryTrace::summary)
                .sorted(Comparator.comparingLong(QueryTrace.QuerySnapshot::id))
                .toList();
    }

    public synchronized List<MetricSource.MetricSample> readings() {
        return List.of(
                new MetricSource.MetricSample(
                        "tarn_queries_total", "Queries begun on this node.", Map.of(), (double) startedCount.get()),
                new MetricSource.MetricSample(
                        "tarn_queries_failed_total", "Queries that failed or were stopped.", Map.of(), (double)
                                failedCount.get()),
                new MetricSource.MetricSample(
                        "tarn_query_rows_total", "Rows that queries returned.", Map.of(), (double) rowCount.get()),
                new MetricSource.MetricSample(
                        "tarn_query_seconds_total", "Time spent in queries.", Map.of(), totalNanos.get() / 1e9),
                new MetricSource.MetricSample(
                        "tarn_queries_running", "Queries that are running.", Map.of(), running.size()));
    }
}
