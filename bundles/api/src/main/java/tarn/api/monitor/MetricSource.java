package tarn.api.monitor;

import java.util.List;
import java.util.Map;
import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: metrics, which are read at each scrape. */
@ConsumerType
public interface MetricSource {
    List<MetricSample> samples();

    /** One value, under its Prometheus name: {@code tarn_…}, ending in {@code _total} if it only counts up. */
    record MetricSample(String name, String help, Map<String, String> labels, double value) {}
}
