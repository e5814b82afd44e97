package tarn.grafana;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Dispatcher;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.Topology;
import tarn.api.node.Variables;
import tarn.api.query.Queries;
import tarn.kit.Json;

/** Serves the calls of Grafana's JSON data source, {@code simpod-json-datasource}. */
@Component(immediate = true, service = Endpoint.class)
public final class GrafanaEndpoint implements Endpoint {
    private static final int LONGEST_REQUEST = 1 << 20;
    private static final List<String> CALLS = List.of(
            "/query", "/metrics", "/search", "/metric-payload-options", "/variable", "/tag-keys", "/tag-values");

    private final Queries queries;
    private final Dispatcher dispatcher;
    private final Topology topology;
    private final Variables variables;

    @Activate
    public GrafanaEndpoint(
            @Reference Queries queries,
            @Reference Dispatcher dispatcher,
            @Reference Topology topology,
            @Reference Variables variables) {
        this.queries = queries;
        this.dispatcher = dispatcher;
        this.topology = topology;
        this.variables = variables;
    }

    @Override
    public List<Route> routes() {
        return Stream.concat(
                        Stream.of(Route.rest("GET", "/", Right.READER).when("user-agent", "Grafana")),
                        CALLS.stream().map(path -> Route.rest("POST", path, Right.READER)))
                .map(Route::confining)
                .toList();
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (exchange.path().equals("/")) {
            exchange.reply(200, Output.TEXT, Map.of(), "OK".getBytes(UTF_8));
            return;
        }
        JsonNode request = read(exchange);
        Source source = new Source(queries, dispatcher, topology, variables, exchange);
        Choices choices = new Choices(source, request);
        Object reply = switch (exchange.path()) {
            case "/query" -> query(source, request);
            case "/metrics" -> choices.metrics();
            case "/search" -> choices.search();
            case "/metric-payload-options" -> choices.payloadOptions();
            case "/variable" -> choices.variable();
            case "/tag-keys" -> choices.tagKeys();
            default -> choices.tagValues();
        };
        exchange.reply(200, Output.JSON, source.replyHeaders(), Json.bytes(reply));
    }

    private static List<Object> query(Source source, JsonNode request) throws IOException {
        if (!request.path("targets").isArray()) {
            throw Payload.refused("A query needs a list of targets, such as [{\"target\": \"plant.pumps\"}].");
        }
        Dashboard dashboard = new Dashboard(request);
        List<Object> frames = new ArrayList<>();
        for (JsonNode target : request.path("targets")) {
            for (Payload payload : Payload.of(target, request.path("scopedVars"))) {
                if (!target.path("hide").asBoolean() && !payload.isBlank()) {
                    frames.addAll(new Panel(source, dashboard, payload).frames());
                }
            }
        }
        return frames.stream().map(source::withNotices).toList();
    }

    private static JsonNode read(Exchange exchange) throws IOException {
        byte[] body = exchange.body().readNBytes(LONGEST_REQUEST + 1);
        if (body.length > LONGEST_REQUEST) {
            throw new TarnException(ErrorCode.TOO_LARGE, "A Grafana request may be at most 1 MiB. Split the panel.");
        }
        return Json.tree("The request", new String(body, UTF_8));
    }
}
