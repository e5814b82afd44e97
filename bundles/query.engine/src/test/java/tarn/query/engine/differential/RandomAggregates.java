package tarn.query.engine.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Random calls of aggregates and window functions whose values do not depend on the order in which rows are read. */
record RandomAggregates(SqlDice dice, RandomScalars scalars) {
    private static final List<SqlValue> PORTABLE = templates(
            "INT count(*)",
            "INT count($F)",
            "INT sum($I)",
            "FLOAT sum($F)",
            "INT min($I)",
            "FLOAT max($F)",
            "TEXT min($T)",
            "TEXT max($T)",
            "TIMESTAMP max($D)",
            "TIMESTAMP min($D)");
    private static final List<SqlValue> NOT_IN_SQLITE =
            templates("BOOL bool_and($B)", "BOOL bool_or($B)", "FLOAT median($F)", "INT count(distinct $I)");
    private static final List<SqlValue> GROUPS_ONLY = templates(
            "INT count(distinct $I)", "INT count(distinct $T)", "INT sum(distinct $I)", "FLOAT sum(distinct $F)");
    private static final List<SqlValue> ORDERED_SETS = templates(
            "FLOAT percentile_cont(0.25) within group (order by $F)",
            "INT percentile_disc(0.5) within group (order by $I)",
            "FLOAT percentile_cont(0.75) within group (order by $F desc)");

    /** Their last digits may differ between databases, so nothing may be compared with them or grouped by them. */
    private static final List<SqlValue> ROUNDED = templates("FLOAT avg($F)", "FLOAT avg($I)");

    private static final List<SqlValue> ROUNDED_NOT_IN_SQLITE = templates(
            "FLOAT variance($F)",
            "FLOAT stddev($I)",
            "FLOAT var_pop($F)",
            "FLOAT corr($F, $I)",
            "FLOAT regr_slope($F, $I)");

    private static List<SqlValue> templates(String... typed) {
        return Stream.of(typed)
                .map(text -> text.split(" ", 2))
                .map(parts -> new SqlValue(parts[1], SampleType.valueOf(parts[0])))
                .toList();
    }

    SqlValue aggregate(List<SqlValue> scope) {
        if (dice.oneIn(12)) {
            String text = scalars.column(SampleType.TEXT, scope).orElse("");
            if (!text.isEmpty()) {
                return new SqlValue(
                        "string_agg(%s, '+' order by %s)".formatted(text, dice.order(List.of(text))), SampleType.TEXT);
            }
        }
        if (!dice.portable() && dice.oneIn(12)) {
            // Rows with equal times have equal values, so it does not matter which of them counts.
            String time = scalars.of(SampleType.TIMESTAMP, scope, 0);
            return new SqlValue(
                    "%s(extract(minute from %2$s), %2$s)".formatted(dice.pick("first", "last"), time), SampleType.INT);
        }
        return call(
                dice.oneIn(4)
                        ? dice.pick(GROUPS_ONLY, ORDERED_SETS)
                        : dice.pick(PORTABLE, dice.oneIn(2) ? NOT_IN_SQLITE : PORTABLE),
                scope);
    }

    SqlValue rounded(List<SqlValue> scope) {
        return call(dice.pick(ROUNDED, ROUNDED_NOT_IN_SQLITE), scope);
    }

    /** As {@link #rounded}, over a window. */
    SqlValue roundedWindowCall(List<SqlValue> scope) {
        String order = "partition by %s order by %s"
                .formatted(
                        dice.pick(scope).sql(),
                        dice.order(List.of(dice.pick(scope).sql())));
        return dice.oneIn(4)
                ? over(dice.pick(templates("FLOAT percent_rank()", "FLOAT cume_dist()")), " over (" + order + ")")
                : over(rounded(scope), " over (" + order + frame("range", () -> "") + ")");
    }

    /**
     * Calls over one window.
     *
     * @param identity columns in which two rows are equal only if they are equal in all
     */
    List<SqlValue> windowCalls(List<SqlValue> scope, List<SqlValue> identity) {
        String partition =
                dice.oneIn(4) ? "" : "partition by " + SqlValue.list(dice.some(1, 2, () -> dice.pick(scope)));
        SqlValue key = dice.pick(scope);
        String time = scalars.column(SampleType.TIMESTAMP, scope).orElse(key.sql());
        if (dice.oneIn(2)) {
            List<String> keys = new ArrayList<>(List.of(dice.oneIn(3) ? key.sql() : time));
            identity.forEach(column -> keys.add(column.sql()));
            String window = " over (%s order by %s%s)"
                    .formatted(
                            partition,
                            dice.order(keys),
                            dice.oneIn(4) ? "" : frame("rows", () -> Integer.toString(1 + dice.upTo(3))));
            return dice.some(1, 3, () -> over(dice.oneIn(2) ? positional(scope) : framed(scope), window));
        }
        return dice.some(1, 2, () -> overPeers(scope, partition, dice.oneIn(2) ? key : dice.pick(scope)));
    }

    /** A call that gives rows with equal keys the same value. */
    private SqlValue overPeers(List<SqlValue> scope, String partition, SqlValue key) {
        String order = partition + " order by " + dice.order(List.of(key.sql()));
        if (dice.oneIn(3)) {
            return over(dice.pick(templates("INT rank()", "INT dense_rank()")), " over (" + order + ")");
        }
        Supplier<String> distance = switch (key.type()) {
            case INT -> () -> Integer.toString(1 + dice.upTo(3));
            case FLOAT -> () -> dice.pick("0.5", "2", "3.25");
            case TIMESTAMP ->
                dice.portable() ? () -> "" : () -> dice.pick("interval '10 minutes'", "interval '45 minutes'");
            default -> () -> "";
        };
        return over(
                framed(scope),
                " over ("
                        + dice.pick(
                                partition, order, order + frame("range", distance), order + frame("range", distance))
                        + ")");
    }

    private SqlValue positional(List<SqlValue> scope) {
        SqlValue value = dice.pick(scope);
        String call = dice.pick(
                "lag(%s)",
                "lead(%s)",
                "lag(%s, 2)",
                "lead(%s, 2, " + scalars.literal(value.type()) + ")",
                "first_value(%s)",
                "last_value(%s)",
                "nth_value(%s, 2)");
        return dice.oneIn(4)
                ? new SqlValue(dice.pick("row_number()", "ntile(3)"), SampleType.INT)
                : new SqlValue(call.formatted(value.sql()), value.type());
    }

    private SqlValue framed(List<SqlValue> scope) {
        return call(dice.pick(PORTABLE, dice.oneIn(2) ? NOT_IN_SQLITE : PORTABLE), scope);
    }

    /** An empty distance means that the key allows none. */
    private String frame(String unit, Supplier<String> distance) {
        List<String> bounds = distance.get().isEmpty()
                ? List.of("unbounded preceding", "current row", "unbounded following")
                : List.of(
                        "unbounded preceding",
                        distance.get() + " preceding",
                        "current row",
                        distance.get() + " following",
                        "unbounded following");
        int start = dice.upTo(bounds.size() - 2);
        int end = Math.max(1, start + dice.upTo(bounds.size() - 1 - start));
        return " %s between %s and %s".formatted(unit, bounds.get(start), bounds.get(end));
    }

    private SqlValue call(SqlValue template, List<SqlValue> scope) {
        String filter = dice.oneIn(5) ? " filter (where $B)" : "";
        return new SqlValue(
                scalars.fill(
                        template.sql() + filter,
                        scope,
                        dice.upTo(3) / 3 + (template.sql().contains("$B") ? 1 : 0)),
                template.type());
    }

    private static SqlValue over(SqlValue call, String window) {
        return new SqlValue(call.sql() + window, call.type());
    }
}
