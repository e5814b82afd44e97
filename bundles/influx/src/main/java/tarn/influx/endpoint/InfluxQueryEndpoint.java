package tarn.influx.endpoint;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.Switchboard;
import tarn.kit.json.Json;
import tarn.kit.schema.IdentifierRules;

/** InfluxDB 1's {@code /query}, for the statements by which clients make or look for their database. */
@Component(service = Endpoint.class)
public final class InfluxQueryEndpoint implements Endpoint {
    private static final String QUERY = "q";

    private final Switchboard switchboard;
    private final DatabaseCatalog databases;
    private final NetworkTopology topology;

    @Activate
    public InfluxQueryEndpoint(
            @Reference Switchboard switchboard,
            @Reference DatabaseCatalog databases,
            @Reference NetworkTopology topology) {

        this.switchboard = switchboard;
        this.databases = databases;
        this.topology = topology;
    }

    /** Grafana's data source has the same path, and no {@code q}. Each statement checks the right that it needs. */
    @Override
    public List<Route> routes() {
        return Stream.of("GET", "POST")
                .map(method -> Route.rest(method, "/query", Right.ANY)
                        .withParameter(QUERY)
                        .confining())
                .toList();
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        List<Map<String, Object>> results = new ArrayList<>();
        for (InfluxStatement statement :
                InfluxStatement.parseAll(exchange.parameter(QUERY).orElseThrow())) {
            List<Map<String, Object>> series = run(statement, exchange);
            results.add(
                    series.isEmpty()
                            ? Map.of("statement_id", results.size())
                            : Map.of("statement_id", results.size(), "series", series));
        }
        exchange.reply(200, Output.JSON, Map.of(), Json.toBytes(Map.of("results", results)));
    }

    private List<Map<String, Object>> run(InfluxStatement statement, Exchange exchange) {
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
                                ? exchange.parameter("db").orElse("")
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
}
