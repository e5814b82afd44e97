package tarn.grafana;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.data.Schema;
import tarn.grafana.Dashboard.Range;

/** Writes and runs the SELECT of a target: the payload's own, or aggregates over increments or over a period. */
final class Selection {
    static final List<String> FUNCTIONS =
            List.of("avg", "min", "max", "count", "sum", "range", "first", "last", "stddev");

    private static final Logger LOG = LoggerFactory.getLogger(Selection.class);
    private static final List<String> USUAL_FUNCTIONS = FUNCTIONS.subList(0, 3);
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

    private final Source source;
    private final Dashboard dashboard;
    private final Payload payload;
    private final String type;
    private final Optional<Statement> statement;
    private final String destination;
    private final Table table;
    private final Optional<String> time;
    private final Optional<Range> range;

    Selection(Source source, Dashboard dashboard, Payload payload, String type) {
        this.source = source;
        this.dashboard = dashboard;
        this.payload = payload;
        this.type = type;
        statement = payload.sql("sql").map(Statement::parse);
        if (statement.isEmpty() && type.equals("sql")) {
            throw Payload.refused("A payload of type sql needs a SELECT in sql.");
        }
        Stream<String> own = statement.isPresent() ? Stream.of("sql") : Stream.of("functions", "group_by");
        payload.allow(
                statement.isPresent() ? "SQL" : type,
                Stream.concat(KEYS.stream(), own).toList());
        destination = payload.list("servers").isEmpty() ? Source.NETWORK : String.join(",", payload.list("servers"));
        table = findTable();
        time = payload.text("time_column")
                .map(name -> table.column(name).name())
                .or(table::usualTime);
        boolean ranged = payload.choice("time_range", "true", "true", "false").equals("true");
        range = dashboard.range().filter(given -> ranged && time.isPresent());
    }

    Panel.Answer run() {
        Map<String, String> measures = new LinkedHashMap<>();
        String sql = statement.map(this::completed).orElseGet(() -> aggregates(measures));
        if (payload.number("trace_level", 0).orElse(0L) > 0) {
            LOG.info("Grafana asks {} for: {}", table.dbms(), sql);
        }
        Result result = source.select(table.dbms(), sql, options(), destination);
        if (statement.isPresent()) {
            measures.putAll(chosenMeasures(result));
        }
        return new Panel.Answer(result, !type.equals("sql"), measures, time.orElse(""));
    }

    private Table findTable() {
        int dot = payload.target().indexOf('.');
        String name = payload.text("table")
                .or(() -> statement.map(Statement::table))
                .orElse(payload.target().substring(dot + 1));
        if (name.isEmpty()) {
            throw Payload.refused("The panel names no table. Choose a metric, or give table or sql in the payload.");
        }
        String dbms = payload.text("dbms").orElse(payload.target().substring(0, Math.max(0, dot)));
        Table found = source.table(dbms, name, destination);
        Schema columns = found.schema();
        for (String included : payload.list("include")) {
            for (String one : included.replaceAll("[()]", "").split(",", -1)) {
                columns = columns.merge(
                        source.table(found.dbms(), one, destination).schema());
            }
        }
        return new Table(found.dbms(), found.name(), columns);
    }

    private String completed(Statement own) {
        String sql = own.text(table.name(), own.wantsBuckets() ? increments() : "", conditions());
        return limit().isEmpty() ? sql : sql.replaceFirst("(?i)(\\s+limit\\s+\\d+)?\\s*;?$", limit());
    }

    /** Of a statement's own columns, those that {@code value_column} names, or else all that can be drawn. */
    private Map<String, String> chosenMeasures(Result result) {
        Map<String, String> chosen = new LinkedHashMap<>(result.measures());
        List<String> named = payload.list("value_column");
        // AnyLog's dashboards name the table's column here, beside a statement that selects aggregates of it.
        if (named.stream().anyMatch(chosen::containsKey)) {
            chosen.keySet().retainAll(named);
        }
        return chosen;
    }

    private String aggregates(Map<String, String> measures) {
        List<String> groups = payload.list("group_by").stream()
                .map(name -> Sql.name(table.column(name).name()))
                .toList();
        List<String> outputs = new ArrayList<>(type.equals("period") ? List.of() : List.of(increments()));
        outputs.add("max(" + timeColumn() + ") as " + timeColumn());
        outputs.addAll(groups);
        List<String> values =
                payload.list("value_column").isEmpty() ? List.of(table.usualValue()) : payload.list("value_column");
        for (String value : values) {
            String column = table.column(value).name();
            for (String function : functions()) {
                String alias = function + "_" + (values.size() == 1 ? "val" : column);
                outputs.add(function + "(" + Sql.name(column) + ") as " + Sql.name(alias));
                measures.put(alias, table.name() + (values.size() == 1 ? "" : "." + column) + "<" + function + ">");
            }
        }
        return "select " + String.join(", ", outputs) + " from " + Sql.name(table.name())
                + Statement.whereAll(conditions())
                + (groups.isEmpty() ? "" : " group by " + String.join(", ", groups))
                + limit();
    }

    private List<String> functions() {
        List<String> functions = payload.list("functions").stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        if (!FUNCTIONS.containsAll(functions)) {
            throw Payload.refused("The payload's functions must be among " + FUNCTIONS + ", not " + functions + ".");
        }
        return functions.isEmpty() ? USUAL_FUNCTIONS : functions;
    }

    private List<String> conditions() {
        List<String> conditions = new ArrayList<>(dashboard.conditions(table.schema()));
        payload.sql("where").ifPresent(where -> conditions.add(where.replaceFirst("(?i)^(where|and)\\s", "")));
        Optional<String> length =
                Spans.chosen(payload, dashboard).or(() -> range.map(all -> "second, " + all.seconds()));
        if (type.equals("period") && length.isPresent()) {
            // Inside the call, the conditions also choose the anchor: the latest row of this device, not of any.
            String filter = conditions.isEmpty() ? "" : ", and " + Statement.all(conditions);
            String end = range.map(all -> Sql.time(all.to())).orElse("now()");
            return List.of("period(" + length.get() + ", " + end + ", " + timeColumn() + filter + ")");
        }
        range.ifPresent(all -> conditions.add(
                timeColumn() + " >= " + Sql.time(all.from()) + " and " + timeColumn() + " <= " + Sql.time(all.to())));
        return conditions;
    }

    private String increments() {
        boolean exact = payload.text("data_points").equals(Optional.of("fixed"));
        // AnyLog's dashboards write 0 for the panel's own number.
        long points = exact
                ? dashboard.points()
                : payload.number("data_points", 0).filter(n -> n > 0).orElse(dashboard.points());
        return Spans.chosen(payload, dashboard)
                .or(() -> range.map(all -> Spans.fitting(all.seconds(), points, exact)))
                .map(width -> "increments(" + width + ", " + timeColumn() + ")")
                .orElse("increments(" + timeColumn() + ", " + points + ")");
    }

    private String timeColumn() {
        return Sql.name(time.orElseThrow(() -> Payload.refused("The table " + table.name() + " has no time column.")));
    }

    private String limit() {
        return payload.number("limit", 0).map(rows -> " limit " + rows).orElse("");
    }

    private Map<String, String> options() {
        Map<String, String> options = new HashMap<>(Map.of("timezone", "utc"));
        payload.text("instructions").ifPresent(text -> options.putAll(source.options(text)));
        payload.text("timezone").ifPresent(zone -> options.put("timezone", zone.equals("default") ? "local" : zone));
        for (String key : List.of("include", "extend")) {
            if (!payload.list(key).isEmpty()) {
                options.put(key, String.join(",", payload.list(key)));
            }
        }
        return options;
    }
}
