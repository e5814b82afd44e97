package tarn.api.monitor;

import java.util.List;
import java.util.Map;
import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: figures that are read when someone asks. */
@ConsumerType
public interface MetricSource {
    List<MetricSample> samples();

    /** One figure, named as Prometheus will show it: {@code tarn_…}, ending in {@code _total} if it only counts up. */
    record MetricSample(String name, String help, Map<String, String> labels, double value) {}
}
