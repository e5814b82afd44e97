package tarn.metrics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import tarn.api.monitor.Meters.Reading;
import tarn.api.wiring.Switchboard;

/** How many requests and queries have ended, and how long they took. Counting one allocates nothing. */
final class Traffic {
    private static final int STATUSES = 600;

    private final Map<String, AtomicLongArray> durations;
    private final Map<String, AtomicLongArray> statuses;
    private final Latencies queries;

    Traffic(Switchboard switchboard) {
        durations = switchboard.retain("metrics.durations", ConcurrentHashMap::new);
        statuses = switchboard.retain("metrics.statuses", ConcurrentHashMap::new);
        queries = new Latencies(switchboard.retain("metrics.queries", Latencies::newCells));
    }

    void request(String kind, int status, long nanos) {
        new Latencies(durations.computeIfAbsent(kind, first -> Latencies.newCells())).add(nanos);
        statuses.computeIfAbsent(kind, first -> new AtomicLongArray(STATUSES)).incrementAndGet(status);
    }

    Latencies queries() {
        return queries;
    }

    Map<String, Latencies> requestsByKind() {
        Map<String, Latencies> requests = new HashMap<>();
        durations.forEach((kind, cells) -> requests.put(kind, new Latencies(cells)));
        return requests;
    }

    List<Reading> replies() {
        List<Reading> readings = new ArrayList<>();
        statuses.forEach((kind, counts) -> {
            for (int status = 0; status < STATUSES; status++) {
                if (counts.get(status) > 0) {
                    Map<String, String> labels = Map.of("kind", kind, "status", Integer.toString(status));
                    readings.add(new Reading(
                            "tarn_requests_total", "REST requests answered.", labels, (double) counts.get(status)));
                }
            }
        });
        return readings;
    }
}
