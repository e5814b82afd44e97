package tarn.query.engine.aggregations;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.MaterializedView;
import tarn.api.query.QueryService;
import tarn.columns.cast.CastValues;
import tarn.columns.expression.Expressions;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;
import tarn.kit.Options;
import tarn.kit.json.Json;
import tarn.query.engine.fanout.RoutingOptions;
import tarn.query.engine.view.Aggregation;

/** Reads the views of aggregations across the network, and lays their buckets out as AnyLog does. */
record AggregationReports(QueryService queries, Request request) {
    private static final List<String> FUNCTIONS = List.of("count", "avg", "min", "max");
    private static final List<String> NAME_TITLES =
            List.of("DBMS", "Target DBMS", "Table", "Target Table", "Value Column");
    private static final int ROUNDED_DIGITS = 3;

    /** One bucket, with a value for each of the {@link #FUNCTIONS}. */
    private record IntervalValues(long start, List<@Nullable Object> values) {
        @Nullable
        Object of(String function) {
            return values.get(FUNCTIONS.indexOf(function));
        }
    }

    static Reply.Table configs(List<MaterializedView> views) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (MaterializedView view : views) {
            Aggregation options = Aggregation.of(view).orElseThrow();
            rows.add(row(view, List.of(options.timeColumn(), options.intervals(), options.seconds())));
        }
        return new Reply.Table(Expressions.concat(NAME_TITLES, List.of("Time Column", "Intervals", "Seconds")), rows);
    }

    /** A row for each interval, or with {@code function} just the latest value. */
    Reply intervals(List<MaterializedView> views, Options options) {
        UnaryOperator<@Nullable Object> shown =
                options.flag("round", false) ? AggregationReports::rounded : value -> value;
        if (options.find("function").isPresent()) {
            if (views.size() != 1) {
                throw AggregationCommands.badOption("function gives the latest value of one aggregation, but "
                        + views.size() + " match. Name its dbms, table and value_column.");
            }
            String function = functions(options).get(0);
            List<IntervalValues> latest = read(views.get(0), 1);
            Object value = latest.isEmpty() ? null : shown.apply(latest.get(0).of(function));
            return options.json()
                    ? new Reply.Json(Collections.singletonMap(function, value))
                    : new Reply.Text(value == null ? "" : Json.toText(value));
        }
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (MaterializedView view : views) {
            long seconds = Aggregation.of(view).orElseThrow().seconds();
            List<IntervalValues> intervals = read(view, Long.MAX_VALUE);
            if (intervals.isEmpty()) {
                rows.add(row(view, Arrays.asList(null, "Not Started", null, 0, null, null, null)));
            }
            for (IntervalValues each : intervals) {
                long age = (intervals.get(intervals.size() - 1).start - each.start) / Timestamps.SECOND;
                long count = (Long) Objects.requireNonNull(each.of("count"));
                rows.add(row(
                        view,
                        Arrays.asList(
                                Math.round(
                                        (double) (each.start - intervals.get(0).start) / Timestamps.SECOND / seconds),
                                age / 3_600 + ":" + age / 60 % 60 + ":" + age % 60,
                                shown.apply((double) count / seconds),
                                count,
                                shown.apply(each.of("min")),
                                shown.apply(each.of("max")),
                                shown.apply(each.of("avg")))));
            }
        }
        return options.show(new Reply.Table(
                Expressions.concat(
                        NAME_TITLES, List.of("interval", "H:M:S", "Events/sec", "Count", "Min", "Max", "Avg")),
                rows));
    }

    /** For each value column, its intervals with their times. */
    Reply byTime(List<MaterializedView> views, Options options) {
        if (views.isEmpty()) {
            throw AggregationCommands.badOption(
                    "No aggregation is set for this table. To list them, run: get aggregations configs");
        }
        List<String> functions = functions(options);
        ZoneId zone = CastValues.parseZone(options.find("timezone").orElse("local"));
        LongFunction<String> times = zone.equals(ZoneOffset.UTC) ? Timestamps::formatUtc : new Timestamps(zone)::format;
        long limit = options.number("limit", 0, Integer.MAX_VALUE)
                .filter(given -> given > 0)
                .orElse(Long.MAX_VALUE);
        Map<String, Object> json = new LinkedHashMap<>();
        List<List<@Nullable Object>> all = new ArrayList<>();
        List<String> titles = Expressions.concat(List.of("timestamp"), functions);
        for (MaterializedView view : views) {
            String column = Aggregation.of(view).orElseThrow().valueColumn();
            List<List<@Nullable Object>> rows = new ArrayList<>();
            for (IntervalValues each : read(view, limit)) {
                List<@Nullable Object> row = new ArrayList<>(List.of(times.apply(each.start)));
                functions.forEach(function -> row.add(each.of(function)));
                rows.add(row);
                List<@Nullable Object> labelled = new ArrayList<>(row);
                labelled.add(0, column);
                all.add(labelled);
            }
            json.put(column, new Reply.Table(titles, rows).asJson().value());
        }
        return options.json()
                ? new Reply.Json(json)
                : new Reply.Table(Expressions.concat(List.of("Value Column"), titles), all);
    }

    private static List<String> functions(Options options) {
        List<String> given = options.all("function").stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
        for (String function : given) {
            if (!FUNCTIONS.contains(function)) {
                throw AggregationCommands.badOption("function must be count, avg, min or max, not '" + function
                        + "'. For casts and other aggregates, query a materialized view with sql.");
            }
        }
        return given.isEmpty() ? FUNCTIONS : given;
    }

    /** The latest intervals that have rows, oldest first. Usually they are consecutive, and older rows are not read. */
    private List<IntervalValues> read(MaterializedView view, long limit) {
        Aggregation options = Aggregation.of(view).orElseThrow();
        long count = Math.min(limit, options.intervals());
        long since = Timestamps.now() - (count + 1) * options.seconds() * Timestamps.SECOND;
        List<IntervalValues> recent = select(view, " and timestamp >= '" + Timestamps.formatUtc(since) + "'", count);
        return recent.size() == count ? recent : select(view, "", count);
    }

    private List<IntervalValues> select(MaterializedView view, String condition, long count) {
        String sql =
                "select timestamp, events, avg_val, min_val, max_val from \"%s\" where timestamp is not null%s order by timestamp desc limit %d"
                        .formatted(view.name(), condition, count);
        List<IntervalValues> found = new ArrayList<>();
        try {
            queries.select(
                    view.dbms(), sql, null, Map.of(), RoutingOptions.NETWORK, request.withHeaders(Map.of()), block -> {
                        for (int row = 0; row < block.rows(); row++) {
                            List<@Nullable Object> values = new ArrayList<>();
                            for (Vector vector :
                                    block.vectors().subList(1, block.vectors().size())) {
                                Object value = vector.get(row);
                                values.add(
                                        value instanceof String text
                                                ? ScalarValues.parseNumber(text)
                                                        .map(Object.class::cast)
                                                        .orElse(text)
                                                : value);
                            }
                            found.add(new IntervalValues(
                                    VectorOps.longs(block.vectors().get(0))[row], values));
                        }
                        return true;
                    });
        } catch (TarnException failure) {
            // An aggregation may be set before its table has rows.
            if (failure.code() != ErrorCode.NO_TABLE_POLICY) {
                throw failure;
            }
        }
        Collections.reverse(found);
        return found;
    }

    private static List<@Nullable Object> row(MaterializedView view, List<? extends @Nullable Object> values) {
        List<@Nullable Object> row = new ArrayList<>(List.of(
                view.dbms(),
                view.dbms(),
                view.table(),
                view.name(),
                Aggregation.of(view).orElseThrow().valueColumn()));
        row.addAll(values);
        return row;
    }

    private static @Nullable Object rounded(@Nullable Object value) {
        return value instanceof Double number
                ? (Object) BigDecimal.valueOf(number)
                        .setScale(ROUNDED_DIGITS, RoundingMode.HALF_UP)
                        .doubleValue()
                : value;
    }
}
