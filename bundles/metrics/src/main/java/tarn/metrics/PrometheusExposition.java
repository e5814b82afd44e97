package tarn.metrics;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmThreadsMetrics;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.api.command.Output;
import tarn.api.monitor.MetricSource.MetricSample;

/**
 * Writes metrics in Prometheus's text format. No other class uses the Prometheus library, so it is not loaded until the
 * first scrape.
 */
final class PrometheusExposition {
    private static final String COUNTER_SUFFIX = "_total";
    private static final PrometheusRegistry JVM = jvmRegistry();

    private PrometheusExposition() {}

    static void write(List<MetricSample> samples, RequestMetrics requestMetrics, Output output) throws IOException {
        List<MetricSnapshot> metrics = new ArrayList<>();
        JVM.scrape().forEach(metrics::add);
        samples.stream()
                .collect(Collectors.groupingBy(MetricSample::name))
                .forEach((name, family) -> metrics.add(toSnapshot(name, family)));

        HistogramSnapshot.Builder requests = HistogramSnapshot.builder()
                .name("tarn_request_duration_seconds")
                .help("Time from a REST request's arrival to the end of its reply.");
        requestMetrics
                .latenciesByKind()
                .forEach((kind, histogram) -> requests.dataPoint(histogramPoint(Labels.of("kind", kind), histogram)));
        metrics.add(requests.build());
        metrics.add(HistogramSnapshot.builder()
                .name("tarn_query_duration_seconds")
                .help("Time that queries begun on this node took, whoever asked.")
                .dataPoint(histogramPoint(Labels.EMPTY, requestMetrics.queryLatencies()))
                .build());

        PrometheusTextFormatWriter writer = PrometheusTextFormatWriter.create();
        writer.write(output.open(writer.getContentType(), Map.of()), new MetricSnapshots(metrics));
    }

    private static PrometheusRegistry jvmRegistry() {
        PrometheusRegistry registry = new PrometheusRegistry();
        JvmMemoryMetrics.builder().register(registry);
        JvmGarbageCollectorMetrics.builder().register(registry);
        JvmThreadsMetrics.builder().register(registry);
        ProcessMetrics.builder().register(registry);
        return registry;
    }

    private static MetricSnapshot toSnapshot(String name, List<MetricSample> family) {
        // Duplicates are summed, because Prometheus rejects a scrape that holds one series twice.
        Map<Labels, Double> series = new HashMap<>();
        family.forEach(sample -> series.merge(labels(sample), sample.value(), Double::sum));
        String help = family.get(0).help();
        if (name.endsWith(COUNTER_SUFFIX)) {
            CounterSnapshot.Builder counter = CounterSnapshot.builder()
                    .name(name.substring(0, name.length() - COUNTER_SUFFIX.length()))
                    .help(help);
            series.forEach((labels, value) -> counter.dataPoint(new CounterDataPointSnapshot(value, labels, null, 0)));
            return counter.build();
        }
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(help);
        series.forEach((labels, value) -> gauge.dataPoint(new GaugeDataPointSnapshot(value, labels, null)));
        return gauge.build();
    }

    private static Labels labels(MetricSample sample) {
        Labels.Builder labels = Labels.builder();
        sample.labels().forEach(labels::label);
        return labels.build();
    }

    private static HistogramDataPointSnapshot histogramPoint(Labels labels, LatencyHistogram histogram) {
        return HistogramDataPointSnapshot.builder()
                .labels(labels)
                .classicHistogramBuckets(
                        ClassicHistogramBuckets.of(LatencyHistogram.upperBounds(), histogram.bucketCounts()))
                .sum(histogram.totalSeconds())
                .build();
    }
}
