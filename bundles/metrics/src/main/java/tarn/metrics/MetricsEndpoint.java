package tarn.metrics;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Right;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.monitor.MetricSource;
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.monitor.RequestObserver;
import tarn.api.node.Home;
import tarn.api.wiring.Switchboard;

/** Counts requests and queries as they end, and serves {@code GET /metrics}. */
@Component(
        immediate = true,
        service = {Endpoint.class, RequestObserver.class})
public final class MetricsEndpoint implements Endpoint, RequestObserver {
    private final Switchboard switchboard;
    private final Home home;
    private final RequestMetrics requestMetrics;

    @Activate
    public MetricsEndpoint(@Reference Switchboard switchboard, @Reference Home home) {
        this.switchboard = switchboard;
        this.home = home;
        this.requestMetrics = new RequestMetrics(switchboard);
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.rest("GET", "/metrics", Right.READER).confining());
    }

    @Override
    public void finished(String kind, int status, long nanos) {
        requestMetrics.recordRequest(kind, status, nanos);
    }

    @Override
    public void queryFinished(long nanos) {
        requestMetrics.queryLatencies().record(nanos);
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        List<MetricSample> samples = new ArrayList<>(requestMetrics.statusSamples());
        samples.addAll(DiskSpaceMetrics.samples(home));
        for (MetricSource source : switchboard.all(MetricSource.class)) {
            source.samples().stream()
                    .filter(sample -> exchange.caller().sees(sample.labels().getOrDefault("dbms", "")))
                    .forEach(samples::add);
        }
        PrometheusExposition.write(samples, requestMetrics, exchange.output());
    }
}
