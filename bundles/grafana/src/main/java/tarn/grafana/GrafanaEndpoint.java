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
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.Variables;
import tarn.api.query.QueryService;
import tarn.api.sql.QueryPlanner;
import tarn.kit.json.Json;

/** Serves the calls of Grafana's JSON data source, {@code simpod-json-datasource}. */
@Component(immediate = true, service = Endpoint.class)
public final class GrafanaEndpoint implements Endpoint {
    private static final int MAX_REQUEST_BYTES = 1 << 20;
    private static final List<String> POST_PATHS = List.of(
            "/query", "/metrics", "/search", "/metric-payload-options", "/variable", "/tag-keys", "/tag-values");

    private final QueryService queryService;
    private final QueryPlanner planner;
    private final CommandDispatcher dispatcher;
    private final NetworkTopology topology;
    private final Variables variables;

    @Activate
    public GrafanaEndpoint(
            @Reference QueryService queryService,
            @Reference QueryPlanner planner,
            @Reference CommandDispatcher dispatcher,
            @Reference NetworkTopology topology,
            @Reference Variables variables) {
        this.queryService = queryService;
        this.planner = planner;
        this.dispatcher = dispatcher;
        this.topology = topology;
        this.variables = variables;
    }

    @Override
    public List<Route> routes() {
        return Stream.concat(
                        Stream.of(Route.rest("GET", "/", Right.READER).when("user-agent", "Grafana")),
                        POST_PATHS.stream().map(path -> Route.rest("POST", path, Right.READER)))
                .map(Route::confining)
                .toList();
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (exchange.path().equals("/")) {
            exchange.reply(200, Output.TEXT, Map.of(), "OK".getBytes(UTF_8));
            return;
        }
        JsonNode request = readRequest(exchange);
        GrafanaQueryRunner queries =
                new GrafanaQueryRunner(queryService, planner, dispatcher, topology, variables, exchange);
        GrafanaMenus menus = new GrafanaMenus(queries, request);
        Object reply = switch (exchange.path()) {
            case "/query" -> queryFrames(queries, request);
            case "/metrics" -> menus.metrics();
            case "/search" -> menus.search();
            case "/metric-payload-options" -> menus.payloadOptions();
            case "/variable" -> menus.variableValues();
            case "/tag-keys" -> menus.tagKeys();
            default -> menus.tagValues();
        };
        exchange.reply(200, Output.JSON, queries.replyHeaders(), Json.toBytes(reply));
    }

    private static List<Object> queryFrames(GrafanaQueryRunner queries, JsonNode request) throws IOException {
        if (!request.path("targets").isArray()) {
            throw PanelPayload.badOption("A query needs a list of targets, such as [{\"target\": \"plant.pumps\"}].");
        }
        DashboardContext dashboard = new DashboardContext(request);
        List<Object> frames = new ArrayList<>();
        for (JsonNode target : request.path("targets")) {
            for (PanelPayload payload : PanelPayload.of(target, request.path("scopedVars"))) {
                if (!target.path("hide").asBoolean() && !payload.isBlank()) {
                    frames.addAll(new PanelQuery(queries, dashboard, payload).frames());
                }
            }
        }
        return frames.stream().map(queries::withNotices).toList();
    }

    private static JsonNode readRequest(Exchange exchange) throws IOException {
        byte[] body = exchange.body().readNBytes(MAX_REQUEST_BYTES + 1);
        if (body.length > MAX_REQUEST_BYTES) {
            throw new TarnException(ErrorCode.TOO_LARGE, "A Grafana request may be at most 1 MiB. Split the panel.");
        }
        return Json.tree("The request", new String(body, UTF_8));
    }
}
