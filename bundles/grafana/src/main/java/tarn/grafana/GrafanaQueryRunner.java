package tarn.grafana;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Output;
import tarn.api.command.Request;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.Variables;
import tarn.api.query.MaterializedView;
import tarn.api.query.QueryService;
import tarn.api.sql.QueryAdjustments;
import tarn.api.sql.QueryPlanner;
import tarn.kit.Options;
import tarn.kit.json.Json;
import tarn.kit.schema.IdentifierRules;
import tarn.kit.security.CallerVariables;

/**
 * Runs the queries and commands of one Grafana request: read-only, with the caller's rights, and within an eighth of
 * the heap.
 */
final class GrafanaQueryRunner {
    static final String NETWORK = "network";

    /** The estimated heap of one cell: its boxed value, and its part of the row and of the reply. */
    private static final int CELL_BYTES = 64;
    /** A command's output takes this multiple of its size, because it is also held as a JSON tree and as rows. */
    private static final int COMMAND_OUTPUT_FACTOR = 8;

    private final QueryService queryService;
    private final QueryPlanner planner;
    private final CommandDispatcher dispatcher;
    private final NetworkTopology topology;
    private final Variables variables;
    private final Exchange exchange;
    private final Map<String, String> replyHeaders = new HashMap<>();
    private final Set<String> notices = new LinkedHashSet<>();
    private long bytesLeft = Runtime.getRuntime().maxMemory() / 8;

    GrafanaQueryRunner(
            QueryService queryService,
            QueryPlanner planner,
            CommandDispatcher dispatcher,
            NetworkTopology topology,
            Variables variables,
            Exchange exchange) {
        this.queryService = queryService;
        this.planner = planner;
        this.dispatcher = dispatcher;
        this.topology = topology;
        this.variables = new CallerVariables(variables, exchange.caller());
        this.exchange = exchange;
    }

    /** The network's tables, each as {@code dbms.table}. */
    List<String> tableNames() {
        List<String> names = new ArrayList<>();
        visibleTables().forEach((dbms, tables) -> tables.forEach(table -> names.add(dbms + "." + table)));
        return names.stream().sorted().toList();
    }

    PanelTable resolveTable(String fullName) {
        return resolveTable("", fullName, NETWORK);
    }

    /** @param name {@code dbms.table}, or just the table if there is a default database or only one database has it */
    PanelTable resolveTable(String defaultDbms, String name, String destination) {
        int dot = name.indexOf('.');
        String table = IdentifierRules.table(name.substring(dot + 1));
        String given = dot < 0 ? defaultDbms : name.substring(0, dot);
        String dbms = given.isEmpty() ? onlyDatabaseWith(table) : IdentifierRules.database(given);
        Optional<Schema> published = topology.schema(exchange.caller().checkDatabase(dbms), table)
                .or(() -> topology.materializedView(dbms, table).map(MaterializedView::schema));
        // Without a published schema, ask the engine. It finds unpublished tables, and reports unknown ones.
        String probe = "select * from " + GrafanaSqlQuoting.identifier(table) + " limit 0";
        return new PanelTable(
                dbms,
                table,
                published.orElseGet(
                        () -> select(dbms, probe, null, Map.of(), destination).schema()));
    }

    /** A payload's statement or condition, with the dashboard's variables put in. */
    Optional<String> sqlOf(PanelPayload payload, String key) {
        return payload.sql(key, planner);
    }

    Optional<String> firstTable(String sql) {
        return planner.firstTable(
                sql,
                name -> variables
                        .findMasked(name)
                        .orElseThrow(() -> PanelPayload.badOption(
                                "!" + name + " is not set. Set it with: " + name + " = <value>")));
    }

    Map<String, String> parseOptions(String text) {
        return Options.parse(text, variables).toMap();
    }

    PanelRows select(
            String dbms,
            String sql,
            @Nullable QueryAdjustments adjustments,
            Map<String, String> options,
            String destination) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        Request request = newRequest(sql, "", OutputStream.nullOutputStream());
        QueryService.ResultSummary summary =
                queryService.select(dbms, sql, adjustments, options, destination, request, block -> {
                    for (int row = 0; row < block.rows(); row++) {
                        List<@Nullable Object> cells =
                                new ArrayList<>(block.vectors().size());
                        for (Vector vector : block.vectors()) {
                            Object value = vector.get(row);
                            chargeMemory(CELL_BYTES + (value instanceof String text ? 3L * text.length() : 0));
                            cells.add(value);
                        }
                        rows.add(cells);
                    }
                    return true;
                });
        replyHeaders.putAll(summary.headers());
        notices.addAll(summary.notices());
        return new PanelRows(summary.schema(), rows);
    }

    /** The headers that name the sites and members missing from the results so far. */
    Map<String, String> replyHeaders() {
        return replyHeaders;
    }

    /** Adds a warning for each missing site or member to a frame. Grafana shows them in the panel's corner. */
    Object withNotices(Object frame) {
        if (notices.isEmpty()) {
            return frame;
        }
        ObjectNode annotated = (ObjectNode) Json.tree(frame);
        ArrayNode list = annotated.putObject("meta").putArray("notices");
        notices.forEach(text -> list.addObject().put("severity", "warning").put("text", text));
        return annotated;
    }

    /** Runs a command and returns its output. */
    String runCommand(String line, String destination) throws IOException {
        ByteArrayOutputStream printed = new ByteArrayOutputStream() {
            @Override
            public synchronized void write(byte[] bytes, int offset, int length) {
                chargeMemory((long) COMMAND_OUTPUT_FACTOR * length);
                super.write(bytes, offset, length);
            }
        };
        dispatcher.run(newRequest(line, destination, printed));
        return printed.toString(StandardCharsets.UTF_8);
    }

    private Request newRequest(String line, String destination, OutputStream out) {
        Map<String, String> headers = new HashMap<>(Map.of("destination", destination));
        for (String name : List.of("subset", "timeout")) {
            exchange.header(name).ifPresent(value -> headers.put(name, value));
        }
        Output output = (contentType, unused) -> out;
        return new Request(
                line, exchange.caller(), true, headers, InputStream.nullInputStream(), output, exchange.cancellation());
    }

    private Map<String, Set<String>> visibleTables() {
        Map<String, Set<String>> tables = new HashMap<>(topology.tablesAndViews());
        tables.keySet().removeIf(dbms -> !exchange.caller().sees(dbms));
        return tables;
    }

    private String onlyDatabaseWith(String table) {
        List<String> databases = visibleTables().entrySet().stream()
                .filter(database -> database.getValue().contains(table))
                .map(Map.Entry::getKey)
                .toList();
        if (databases.size() != 1) {
            throw PanelPayload.badOption((databases.isEmpty() ? "No database has" : "Several databases have")
                    + " a table '" + table + "'. Write it as <dbms>.<table>.");
        }
        return databases.get(0);
    }

    private void chargeMemory(long bytes) {
        bytesLeft -= bytes;
        if (bytesLeft < 0) {
            throw new TarnException(
                    ErrorCode.OVER_MEMORY_BUDGET,
                    "The result is too large for a panel. Use increments, a limit or a shorter time range.");
        }
    }
}
