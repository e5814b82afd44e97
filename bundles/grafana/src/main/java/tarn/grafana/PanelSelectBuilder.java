package tarn.grafana;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.sql.QueryAdjustments;
import tarn.grafana.DashboardContext.DashboardRange;
import tarn.grafana.PanelQuery.PanelResult;

/** Builds and runs the SELECT of a target: the payload's own SQL, or aggregates over increments or over a period. */
final class PanelSelectBuilder {
    static final List<String> FUNCTIONS =
            List.of("avg", "min", "max", "count", "sum", "range", "first", "last", "stddev");

    private static final Logger LOG = LoggerFactory.getLogger(PanelSelectBuilder.class);
    private static final List<String> DEFAULT_FUNCTIONS = FUNCTIONS.subList(0, 3);
    private static final List<String> KEYS = List.of(
            "type",
            "dbms",
            "table",
            "time_column",
            "value_column",
            "where",
            "include",
            "extend",
            "timezone",
            "time_range",
            "servers",
            "instructions",
            "limit",
            "interval",
            "format_as",
            "data_points",
            "trace_level");

    private final GrafanaQueryRunner queries;
    private final DashboardContext dashboard;
    private final PanelPayload payload;
    private final String type;
    private final Optional<String> statement;
    private final String destination;
    private final PanelTable table;
    private final Optional<String> timeColumnName;
    private final Optional<DashboardRange> range;

    PanelSelectBuilder(GrafanaQueryRunner queries, DashboardContext dashboard, PanelPayload payload, String type) {
        this.queries = queries;
        this.dashboard = dashboard;
        this.payload = payload;
        this.type = type;
        statement = queries.sqlOf(payload, "sql");
        if (statement.isEmpty() && type.equals("sql")) {
            throw PanelPayload.badOption("A payload of type sql needs a SELECT in sql.");
        }
        Stream<String> typeKeys = statement.isPresent() ? Stream.of("sql") : Stream.of("functions", "group_by");
        payload.requireOnlyKeys(
                statement.isPresent() ? "SQL" : type,
                Stream.concat(KEYS.stream(), typeKeys).toList());
        destination = payload.destination();
        table = findTable();
        timeColumnName = payload.text("time_column")
                .map(name -> table.column(name).name())
                .or(table::defaultTimeColumn);
        boolean ranged = payload.choice("time_range", "true", "true", "false").equals("true");
        range = dashboard.range().filter(given -> ranged && timeColumnName.isPresent());
    }

    PanelResult run() {
        Map<String, String> measures = new LinkedHashMap<>();
        String sql = statement.orElseGet(() -> buildAggregateSelect(measures));
        QueryAdjustments adjustments = statement.isPresent() ? adjustments() : null;
        if (payload.number("trace_level", 0).orElse(0L) > 0) {
            LOG.info(
                    "Grafana query on database {}: {}{}",
                    table.dbms(),
                    sql,
                    adjustments == null ? "" : " with " + adjustments);
        }
        PanelRows rows = queries.select(table.dbms(), sql, adjustments, queryOptions(), destination);
        if (statement.isPresent()) {
            measures.putAll(chosenMeasures(rows));
        }
        PanelRows described =
                new PanelRows(rows.schema().withProperties(table.schema().properties()), rows.rows());
        return new PanelResult(described, !type.equals("sql"), measures, timeColumnName.orElse(""));
    }

    private PanelTable findTable() {
        int dot = payload.target().indexOf('.');
        String name = payload.text("table")
                .or(() -> statement.flatMap(queries::firstTable))
                .orElse(payload.target().substring(dot + 1));
        if (name.isEmpty()) {
            throw PanelPayload.badOption(
                    "The panel names no table. Choose a metric, or give table or sql in the payload.");
        }
        String dbms = payload.text("dbms").orElse(payload.target().substring(0, Math.max(0, dot)));
        PanelTable found = queries.resolveTable(dbms, name, destination);
        Schema columns = found.schema();
        for (String included : payload.list("include")) {
            for (String includedName : included.replaceAll("[()]", "").split(",", -1)) {
                columns = columns.merge(queries.resolveTable(found.dbms(), includedName, destination)
                        .schema());
            }
        }
        return new PanelTable(found.dbms(), found.name(), columns);
    }

    private QueryAdjustments adjustments() {
        return new QueryAdjustments(
                table.name(),
                conditions(),
                timeColumnName.isPresent() ? incrementsCall() : "",
                payload.number("limit", 0).map(OptionalLong::of).orElse(OptionalLong.empty()));
    }

    /** The result columns that {@code value_column} names, or else all that can be drawn. */
    private Map<String, String> chosenMeasures(PanelRows rows) {
        Map<String, String> chosen = new LinkedHashMap<>(rows.measures());
        List<String> named = payload.list("value_column");
        // Text is drawn only if asked for, since it usually names the series. Its words are gaps.
        rows.schema().namesOf(ColumnType.TEXT).stream()
                .filter(named::contains)
                .forEach(column -> chosen.put(column, column));
        // AnyLog's dashboards may name a table column here that the statement only aggregates. Then all measures are
        // kept.
        if (named.stream().anyMatch(chosen::containsKey)) {
            chosen.keySet().retainAll(named);
        }
        return chosen;
    }

    private String buildAggregateSelect(Map<String, String> measures) {
        List<String> groups = payload.list("group_by").stream()
                .map(name -> GrafanaSqlQuoting.identifier(table.column(name).name()))
                .toList();
        List<String> outputs = new ArrayList<>(type.equals("period") ? List.of() : List.of(incrementsCall()));
        outputs.add("max(" + quotedTimeColumn() + ") as " + quotedTimeColumn());
        outputs.addAll(groups);
        List<String> values = payload.list("value_column").isEmpty()
                ? List.of(table.defaultValueColumn())
                : payload.list("value_column");
        for (String value : values) {
            String column = table.column(value).name();
            for (String function : functions(payload, FUNCTIONS, DEFAULT_FUNCTIONS)) {
                String alias = function + "_" + (values.size() == 1 ? "val" : column);
                outputs.add(function + "(" + GrafanaSqlQuoting.identifier(column) + ") as "
                        + GrafanaSqlQuoting.identifier(alias));
                measures.put(alias, table.name() + (values.size() == 1 ? "" : "." + column) + "<" + function + ">");
            }
        }
        String where = conjunction(conditions());
        return "select " + String.join(", ", outputs) + " from " + GrafanaSqlQuoting.identifier(table.name())
                + (where.isEmpty() ? "" : " where " + where)
                + (groups.isEmpty() ? "" : " group by " + String.join(", ", groups))
                + payload.number("limit", 0).map(rows -> " limit " + rows).orElse("");
    }

    static List<String> functions(PanelPayload payload, List<String> allowed, List<String> defaults) {
        List<String> functions = payload.list("functions").stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        if (!allowed.containsAll(functions)) {
            throw PanelPayload.badOption(
                    "The payload's functions must be among " + allowed + ", not " + functions + ".");
        }
        return functions.isEmpty() ? defaults : functions;
    }

    private List<String> conditions() {
        List<String> conditions = new ArrayList<>(dashboard.filterConditions(table.schema()));
        queries.sqlOf(payload, "where")
                .filter(where -> !where.isEmpty())
                .ifPresent(where -> conditions.add(where.replaceFirst("(?i)^(where|and)\\s", "")));
        Optional<String> length =
                PanelIntervals.fromPayload(payload, dashboard).or(() -> range.map(span -> "second, " + span.seconds()));
        if (type.equals("period") && length.isPresent()) {
            // As period()'s filter, the conditions also choose the anchor: the latest matching row, not the table's
            // latest.
            String filter = conditions.isEmpty() ? "" : ", and " + conjunction(conditions);
            String end =
                    range.map(span -> GrafanaSqlQuoting.timeLiteral(span.to())).orElse("now()");
            return List.of("period(" + length.get() + ", " + end + ", " + quotedTimeColumn() + filter + ")");
        }
        range.ifPresent(span -> conditions.add(quotedTimeColumn() + " >= " + GrafanaSqlQuoting.timeLiteral(span.from())
                + " and " + quotedTimeColumn() + " <= " + GrafanaSqlQuoting.timeLiteral(span.to())));
        return conditions;
    }

    private String incrementsCall() {
        boolean exact = payload.text("data_points").equals(Optional.of("fixed"));
        // AnyLog's dashboards send 0 to mean the panel's maxDataPoints.
        long points = exact
                ? dashboard.maxDataPoints()
                : payload.number("data_points", 0).filter(n -> n > 0).orElse(dashboard.maxDataPoints());
        return PanelIntervals.fromPayload(payload, dashboard)
                .or(() -> range.map(span -> PanelIntervals.bucketWidthFor(span.seconds(), points, exact)))
                .map(width -> "increments(" + width + ", " + quotedTimeColumn() + ")")
                .orElse("increments(" + quotedTimeColumn() + ", " + points + ")");
    }

    private String quotedTimeColumn() {
        return GrafanaSqlQuoting.identifier(timeColumnName.orElseThrow(
                () -> PanelPayload.badOption("The table " + table.name() + " has no time column.")));
    }

    private static String conjunction(List<String> conditions) {
        return conditions.stream().map(condition -> "(" + condition + ")").collect(Collectors.joining(" and "));
    }

    private Map<String, String> queryOptions() {
        Map<String, String> options = new HashMap<>(Map.of("timezone", "utc"));
        payload.text("instructions").ifPresent(text -> options.putAll(queries.parseOptions(text)));
        payload.text("timezone").ifPresent(zone -> options.put("timezone", zone.equals("default") ? "local" : zone));
        for (String key : List.of("include", "extend")) {
            if (!payload.list(key).isEmpty()) {
                options.put(key, String.join(",", payload.list(key)));
            }
        }
        return options;
    }
}
