package tarn.metrics;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.wiring.Switchboard;

/** Counts finished requests and queries, and their durations. Recording one allocates nothing. */
final class RequestMetrics {
    private static final int STATUS_LIMIT = 600;

    private final Map<String, AtomicLongArray> durationsByKind;
    private final Map<String, AtomicLongArray> statusCountsByKind;
    private final LatencyHistogram queryLatencies;

    RequestMetrics(Switchboard switchboard) {
        durationsByKind = switchboard.retain("metrics.durations", ConcurrentHashMap::new);
        statusCountsByKind = switchboard.retain("metrics.statuses", ConcurrentHashMap::new);
        queryLatencies = new LatencyHistogram(switchboard.retain("metrics.queries", LatencyHistogram::newCells));
    }

    void recordRequest(String kind, int status, long nanos) {
        new LatencyHistogram(durationsByKind.computeIfAbsent(kind, first -> LatencyHistogram.newCells())).record(nanos);
        statusCountsByKind
                .computeIfAbsent(kind, first -> new AtomicLongArray(STATUS_LIMIT))
                .incrementAndGet(status);
    }

    LatencyHistogram queryLatencies() {
        return queryLatencies;
    }

    Map<String, LatencyHistogram> latenciesByKind() {
        Map<String, LatencyHistogram> requests = new HashMap<>();
        durationsByKind.forEach((kind, cells) -> requests.put(kind, new LatencyHistogram(cells)));
        return requests;
    }

    List<MetricSample> statusSamples() {
        List<MetricSample> samples = new ArrayList<>();
        statusCountsByKind.forEach((kind, counts) -> {
            for (int status = 0; status < STATUS_LIMIT; status++) {
                if (counts.get(status) > 0) {
                    Map<String, String> labels = Map.of("kind", kind, "status", Integer.toString(status));
                    samples.add(new MetricSample(
                            "tarn_requests_total", "REST requests answered.", labels, (double) counts.get(status)));
                }
            }
        });
        return samples;
    }
}
