package tarn.influx.endpoint;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Component;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.kit.json.Json;

/** {@code /ping}, by which InfluxDB's clients test their connection. */
@Component(service = Endpoint.class)
public final class InfluxPingEndpoint implements Endpoint {
    /** Clients choose their calls by the version, and 1.8 is the first with both the v1 and the v2 write endpoint. */
    private static final String VERSION = "1.8.0-tarn";

    @Override
    public List<Route> routes() {
        return List.of(Route.rest("GET", "/ping", Right.ANY).confining());
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        boolean verbose =
                !List.of("0", "false").contains(exchange.parameter("verbose").orElse("false"));
        exchange.reply(
                verbose ? 200 : 204,
                Output.JSON,
                Map.of("X-Influxdb-Version", VERSION, "X-Influxdb-Build", "Tarn"),
                verbose ? Json.toBytes(Map.of("version", VERSION)) : new byte[0]);
    }
}
