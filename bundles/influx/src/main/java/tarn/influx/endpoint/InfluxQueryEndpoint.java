package tarn.influx.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Caller;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.NetworkTopology;
import tarn.api.load.BatchLoader;
import tarn.api.node.Launch;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.Switchboard;
import tarn.kit.json.Json;
import tarn.kit.net.FormFields;
import tarn.kit.schema.IdentifierRules;

/** InfluxDB 1's {@code /query}, for the statements by which clients make or look for their database. */
@Component(service = Endpoint.class)
public final class InfluxQueryEndpoint implements Endpoint {
    private final Launch launch;
    private final Switchboard switchboard;
    private final DatabaseCatalog databases;
    private final NetworkTopology topology;

    @Activate
    public InfluxQueryEndpoint(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference DatabaseCatalog databases,
            @Reference NetworkTopology topology) {
        this.launch = launch;
        this.switchboard = switchboard;
        this.databases = databases;
        this.topology = topology;
    }

    /** Each statement checks the right that it needs. */
    @Override
    public List<Route> routes() {
        return Stream.of("GET", "POST")
                .map(method -> Route.rest(method, "/query", Right.ANY).confining())
                .toList();
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        Map<String, String> form = readForm(exchange);
        String query = parameter(exchange, form, "q")
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_OPTION,
                        "The parameter 'q' is missing. Send it in the URL or a URL-encoded form."));
        List<Map<String, Object>> results = new ArrayList<>();
        for (InfluxStatement statement : InfluxStatement.parseAll(query)) {
            List<Map<String, Object>> series = run(statement, exchange, form);
            results.add(
                    series.isEmpty()
                            ? Map.of("statement_id", results.size())
                            : Map.of("statement_id", results.size(), "series", series));
        }
        exchange.reply(200, Output.JSON, Map.of(), Json.toBytes(Map.of("results", results)));
    }

    private List<Map<String, Object>> run(InfluxStatement statement, Exchange exchange, Map<String, String> form) {
        return switch (statement.kind()) {
            case CREATE_DATABASE -> {
                createDatabase(exchange, statement.database());
                yield List.of();
            }
            case SHOW_DATABASES -> List.of(showDatabases(exchange.caller()));
            case SHOW_RETENTION_POLICIES ->
                List.of(showRetentionPolicies(
                        exchange.caller(),
                        statement.database().isEmpty()
                                ? parameter(exchange, form, "db").orElse("")
                                : statement.database()));
        };
    }

    /** A sender may, since its first write would. A publisher leaves it to the operator that gets that write. */
    private void createDatabase(Exchange exchange, String name) {
        if (!exchange.method().equals("POST")) {
            throw new TarnException(
                    ErrorCode.WRONG_METHOD,
                    "CREATE DATABASE changes something, so it is refused on GET. Send it by POST.");
        }
        exchange.caller().checkRight(Right.SENDER, "CREATE DATABASE");
        String database = exchange.caller().checkDatabase(IdentifierRules.database(name));
        if (switchboard.provides(BatchLoader.class)) {
            databases.ensureConnected(database);
        }
    }

    private Map<String, Object> showDatabases(Caller caller) {
        caller.checkRight(Right.READER, "SHOW DATABASES");
        List<List<String>> names = Stream.concat(
                        databases.connected().stream().map(Database::name), topology.tables().keySet().stream())
                .filter(caller::sees)
                .distinct()
                .sorted()
                .map(List::of)
                .toList();
        return Map.of("name", "databases", "columns", List.of("name"), "values", names);
    }

    private static Map<String, Object> showRetentionPolicies(Caller caller, String database) {
        caller.checkDatabase(IdentifierRules.database(database));
        return Map.of(
                "columns",
                List.of("name", "duration", "shardGroupDuration", "replicaN", "default"),
                "values",
                List.of(List.of(WriteParameters.DEFAULT_POLICY, "0s", "0s", 1, true)));
    }

    private Map<String, String> readForm(Exchange exchange) throws IOException {
        if (!exchange.header("Content-Type").orElse("").startsWith("application/x-www-form-urlencoded")) {
            return Map.of();
        }
        int limit = launch.limits().commandBytes();
        byte[] form = exchange.body().readNBytes(limit + 1);
        if (form.length > limit) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The form is longer than " + limit + " bytes. Shorten it, or raise tarn.limit.command.");
        }
        return FormFields.parse(new String(form, UTF_8));
    }

    private static Optional<String> parameter(Exchange exchange, Map<String, String> form, String name) {
        return Optional.ofNullable(form.get(name)).or(() -> exchange.parameter(name));
    }
}
