package tarn.query.engine.aggregations;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.MaterializedView;
import tarn.api.query.QueryService;
import tarn.api.sql.ChangeStatement;
import tarn.kit.Options;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.schema.IdentifierRules;
import tarn.kit.units.TimeSpan;
import tarn.query.engine.catalog.MaterializedViewCatalog;
import tarn.query.engine.exec.EngineServices;
import tarn.query.engine.exec.QueryOptions;
import tarn.query.engine.exec.StatementContext;
import tarn.query.engine.fanout.QueryFanout;
import tarn.query.engine.fanout.RoutingOptions;
import tarn.query.engine.view.Aggregation;

/** The commands {@code set}, {@code reset} and {@code get aggregations}. AnyLog also spells them in the singular. */
public record AggregationCommands(EngineServices services, QueryService queries) {
    private static final long DEFAULT_INTERVALS = 10;
    private static final long MAX_INTERVALS = 10_000;
    private static final long MAX_SECONDS = Duration.ofDays(31).toSeconds();

    public List<Command> commands() {
        List<Command> commands = new ArrayList<>();
        for (String noun : List.of("aggregations", "aggregation")) {
            UnaryOperator<String> summary = text -> noun.endsWith("s") ? text : "The same, as AnyLog also spells it.";
            commands.add(new Command(
                    Help.writes(
                                    "set " + noun,
                                    "where dbms = [name] and table = [name] [and intervals = [count]] [and time = [length]] [and time_column = [name]] [and value_column = [name]] [and target_table = [name]]",
                                    summary.apply(
                                            "Keeps a column's minimum, maximum, average and count for each interval of time."),
                                    "set " + noun
                                            + " where dbms = plant and table = pressure and time = 1 minute and value_column = bar")
                            .confining(),
                    this::set));
            commands.add(new Command(
                    Help.writes(
                                    "reset " + noun,
                                    "where dbms = [name] [and table = [name]] [and value_column = [name]]",
                                    summary.apply("Removes aggregations, with the intervals that they have kept."),
                                    "reset " + noun + " where dbms = plant and table = pressure")
                            .confining(),
                    this::reset));
            commands.add(new Command(
                    Help.reads(
                                    "get " + noun,
                                    "[by time|configs] [where dbms = [name] and table = [name] and value_column = [name|*]] [and function = [count|avg|min|max]] [and format = json]",
                                    summary.apply("Shows the latest intervals of aggregations, or their options."),
                                    "get " + noun + " where dbms = plant and table = pressure")
                            .confining(),
                    this::get));
        }
        return commands;
    }

    private Reply set(Invocation call) {
        Options options = optionsOf(call, "")
                .allowing(
                        "dbms",
                        "table",
                        "intervals",
                        "time",
                        "time_column",
                        "value_column",
                        "target_dbms",
                        "target_table");
        String dbms = call.caller().checkDatabase(IdentifierRules.database(options.require("dbms")));
        String table = IdentifierRules.tableFilter(options)
                .orElseThrow(
                        () -> badOption("Aggregations for every table of a database are not supported. Give a table."));
        if (options.find("target_dbms")
                .map(IdentifierRules::database)
                .filter(target -> !target.equals(dbms))
                .isPresent()) {
            throw badOption(
                    "A target_dbms other than dbms is not supported, since a view stays with its table. Leave it out.");
        }
        Schema schema = catalog().schema(dbms, table);
        Optional<String> target = options.find("target_table").map(IdentifierRules::table);
        Aggregation wanted = new Aggregation(
                column(
                        schema,
                        options.find("time_column").orElse(schema.timeAxis().orElse(Schema.TIMESTAMP)),
                        true),
                column(schema, options.find("value_column").orElse("value"), false),
                seconds(options.find("time").orElse("1 minute")),
                options.number("intervals", 1, MAX_INTERVALS).orElse(DEFAULT_INTERVALS),
                target.isPresent());
        MaterializedView view = wanted.toView(
                dbms,
                table,
                target.orElseGet(() -> IdentifierRules.table("agg_" + table + "_" + wanted.valueColumn())));
        for (MaterializedView other : catalog().on(dbms, table)) {
            Aggregation earlier = Aggregation.of(other).orElse(null);
            if (earlier != null && earlier.valueColumn().equals(wanted.valueColumn())) {
                // Start-up scripts repeat the command, on every node.
                if (earlier.equals(wanted) && other.name().equals(view.name())) {
                    return Reply.DONE;
                }
                if (earlier.named()) {
                    throw badOption(
                            "The view %s keeps this column's history with other options. To discard it, first run: reset aggregations where dbms = %s and table = %s and value_column = %s"
                                    .formatted(other, dbms, table, wanted.valueColumn()));
                }
                run(call, new ChangeStatement.DropMaterializedView(dbms, other.name(), true));
            }
        }
        run(call, new ChangeStatement.CreateMaterializedView(view, List.of(), false));
        return Reply.DONE;
    }

    private Reply reset(Invocation call) {
        Options options = optionsOf(call, "").allowing("dbms", "table", "value_column");
        options.require("dbms");
        for (MaterializedView view : matching(options, call.caller())) {
            run(call, new ChangeStatement.DropMaterializedView(view.dbms(), view.name(), true));
        }
        return Reply.DONE;
    }

    private Reply get(Invocation call) {
        AggregationReports reports = new AggregationReports(queries, call.request());
        String arguments = call.arguments().strip().toLowerCase(Locale.ROOT);
        if (arguments.matches("(?s)by\\s+time\\b.*")) {
            Options options = optionsOf(call, "by\\s+time")
                    .allowing("dbms", "table", "value_column", "function", "timezone", "limit", "format");
            options.require("dbms");
            options.require("table");
            return reports.byTime(matching(options, call.caller()), options);
        }
        if (arguments.matches("(?s)configs\\b.*")) {
            Options options = optionsOf(call, "configs").allowing("dbms", "table", "value_column", "format");
            return options.show(AggregationReports.configs(matching(options, call.caller())));
        }
        Options options = optionsOf(call, "").allowing("dbms", "table", "value_column", "function", "round", "format");
        return reports.intervals(matching(options, call.caller()), options);
    }

    /** Reads the options after some words, and refuses the kinds of these commands that Tarn lacks. */
    private static Options optionsOf(Invocation call, String words) {
        String rest = call.arguments().strip().replaceFirst("(?i)^" + words, "").strip();
        String first = rest.split("\\s+", -1)[0].toLowerCase(Locale.ROOT);
        if (Set.of("thresholds", "encoding", "encodeing", "ingest", "tables").contains(first)) {
            throw badOption(
                    "'aggregations " + first
                            + "' is not supported. Tarn stores every row: use a materialized view, and a retention on its table.");
        }
        return Options.parse(rest, call.variables());
    }

    /** The views of the aggregations that some options name. A column that has none is refused. */
    private List<MaterializedView> matching(Options options, Caller caller) {
        Optional<String> dbms = IdentifierRules.databaseFilter(options, caller);
        Optional<String> table = IdentifierRules.tableFilter(options);
        List<MaterializedView> views = (dbms.isPresent() && table.isPresent()
                        ? catalog().on(dbms.get(), table.get())
                        : catalog().all())
                .stream()
                        .filter(view -> Aggregation.of(view).isPresent()
                                && dbms.map(view.dbms()::equals).orElse(caller.sees(view.dbms()))
                                && table.map(view.table()::equals).orElse(true))
                        .toList();
        List<String> columns = options.all("value_column");
        if (columns.isEmpty() || columns.contains("*")) {
            return views;
        }
        Set<MaterializedView> chosen = new LinkedHashSet<>();
        for (String column : columns) {
            List<MaterializedView> found = views.stream()
                    .filter(view -> IdentifierRules.columnsNamedBy(column)
                            .contains(Aggregation.of(view).orElseThrow().valueColumn()))
                    .toList();
            if (found.isEmpty()) {
                throw badOption("No aggregation is set for the column '" + column
                        + "'. To list them, run: get aggregations configs");
            }
            chosen.addAll(found);
        }
        return List.copyOf(chosen);
    }

    /** A table that has no rows yet may get any column. */
    private static String column(Schema schema, String written, boolean time) {
        List<String> names = Stream.concat(
                        Stream.of(IdentifierRules.normalise(written)).filter(Column.INSERT_TIMESTAMP.name()::equals),
                        IdentifierRules.columnsNamedBy(written).stream())
                .toList();
        if (schema.columns().isEmpty() && !names.get(0).isEmpty()) {
            return names.get(0);
        }
        List<String> fitting = schema.columns().stream()
                .filter(column -> time
                        ? column.type() == ColumnType.TIMESTAMP
                        : column.type().numeric() || column.type().text())
                .map(Column::name)
                .toList();
        return names.stream()
                .filter(fitting::contains)
                .findFirst()
                .orElseThrow(() -> badOption("The table has no column '%s' of %s.%s Name one with %s."
                        .formatted(
                                written,
                                time ? "times" : "numbers",
                                SpellingSuggester.hint(written, fitting),
                                time ? "time_column" : "value_column")));
    }

    private static long seconds(String text) {
        return TimeSpan.parse(text)
                .filter(span -> span.hasCountBetween(1, MAX_SECONDS)
                        && span.hasUnitBetween(ChronoUnit.SECONDS, ChronoUnit.DAYS))
                .map(span -> span.toMillis() / 1_000)
                .filter(seconds -> seconds <= MAX_SECONDS)
                .orElseThrow(() ->
                        badOption("time must be a whole number of seconds, minutes, hours or days, up to 31 days, not '"
                                + text + "'."));
    }

    private void run(Invocation call, ChangeStatement statement) {
        // One command may take several statements, which cannot share an Idempotency-Key.
        Request request = call.request().withHeaders(Map.of());
        QueryOptions options = services.parseOptions(
                statement.dbms(), Options.saved(Map.of(), call.variables()), RoutingOptions.NETWORK, request);
        QueryFanout fanout = new QueryFanout(services.fanoutServices(), options.routing(), request.cancellation());
        String text = statement.command() + " " + statement.table();
        services.statements()
                .run(
                        statement,
                        new StatementContext(
                                services, request, options, text, Map.of(), fanout, request.cancellation()));
    }

    private MaterializedViewCatalog catalog() {
        return services.views().materialized();
    }

    static TarnException badOption(String message) {
        return new TarnException(ErrorCode.BAD_OPTION, message);
    }
}
