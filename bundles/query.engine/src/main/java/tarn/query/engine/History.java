package tarn.query.engine;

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
import tarn.api.monitor.Meters;
import tarn.api.monitor.RequestObserver;
import tarn.api.wiring.Switchboard;

/** The queries that are running and the latest that have ended, and counts of them all, which outlive an update. */
final class History {
    private static final int KEPT = 100;

    private final Switchboard switchboard;
    private final AtomicLong started;
    private final AtomicLong failed;
    private final AtomicLong rows;
    private final AtomicLong nanos;
    private final Set<Trace> running = new HashSet<>();
    private final Deque<Trace> ended = new ArrayDeque<>();

    History(Switchboard switchboard) {
        this.switchboard = switchboard;
        started = switchboard.retain("query.started", AtomicLong::new);
        failed = switchboard.retain("query.failed", AtomicLong::new);
        rows = switchboard.retain("query.rows", AtomicLong::new);
        nanos = switchboard.retain("query.nanos", AtomicLong::new);
    }

    synchronized void begin(Trace trace) {
        trace.number(started.incrementAndGet());
        running.add(trace);
    }

    void end(Trace trace) {
        Trace.Summary summary = trace.summary();
        file(trace, summary);
        for (RequestObserver observer : switchboard.all(RequestObserver.class)) {
            observer.queryFinished(summary.totalNanos());
        }
    }

    private synchronized void file(Trace trace, Trace.Summary summary) {
        failed.addAndGet(summary.error().isEmpty() ? 0 : 1);
        rows.addAndGet(summary.rows());
        nanos.addAndGet(summary.totalNanos());
        running.remove(trace);
        ended.add(trace);
        if (ended.size() > KEPT) {
            ended.remove();
        }
    }

    /** Oldest first. */
    synchronized List<Trace.Summary> seenBy(Caller viewer) {
        return Stream.concat(ended.stream(), running.stream())
                .filter(trace -> trace.isSeenBy(viewer))
                .map(Trace::summary)
                .sorted(Comparator.comparingLong(Trace.Summary::id))
                .toList();
    }

    synchronized List<Meters.Reading> readings() {
        return List.of(
                new Meters.Reading(
                        "tarn_queries_total", "Queries begun on this node.", Map.of(), (double) started.get()),
                new Meters.Reading(
                        "tarn_queries_failed_total", "Queries that failed or were stopped.", Map.of(), (double)
                                failed.get()),
                new Meters.Reading(
                        "tarn_query_rows_total", "Rows that queries returned.", Map.of(), (double) rows.get()),
                new Meters.Reading("tarn_query_seconds_total", "Time spent in queries.", Map.of(), nanos.get() / 1e9),
                new Meters.Reading("tarn_queries_running", "Queries that are running.", Map.of(), running.size()));
    }
}
