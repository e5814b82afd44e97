package tarn.itests.sql;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Expressions over the columns of {@link RandomRows}, drawn from the whole grammar. */
final class RandomExpressions {
    private static final String FROM_SECONDS = "strftime('%%Y-%%m-%%dT%%H:%%M:%%S.000000Z', ";

    private final Random random;

    RandomExpressions(Random random) {
        this.random = random;
    }

    String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    DialectPair value(int depth) {
        return switch (random.nextInt(9)) {
            case 0, 1 -> whole(depth);
            case 2, 3 -> number(depth);
            case 4, 5 -> text(depth);
            case 6 -> DialectPair.of("(%s)", condition(depth));
            default -> DialectPair.same(pick("timestamp", "dev", "ok", "note", "n", "quoted", "state", "level_text"));
        };
    }

    DialectPair whole(int depth) {
        int less = depth - 1;
        return switch (random.nextInt(depth <= 0 ? 2 : 8)) {
            case 0 -> DialectPair.same("n");
            case 1 -> DialectPair.same(pick("n", "(id % 7)", "n + " + random.nextInt(5)));
            case 2 -> DialectPair.of("%s " + pick("+", "-", "*") + " %s", whole(less), whole(less));
            case 3 -> DialectPair.of("(%s) " + pick("/", "%%") + " (%s)", whole(less), whole(less));
            case 4 -> DialectPair.of(pick("abs(%s)", "-(%s)", "coalesce(%s, -1)", "nullif(%s, 3)"), whole(less));
            case 5 -> DialectPair.of("case when %s then %s else %s end", condition(less), whole(less), whole(less));
            case 6 -> DialectPair.of("case %s when 'a' then 1 when 'b' then %s end", text(less), whole(less));
            default -> DialectPair.of("%s * %s", whole(less), DialectPair.same(random.nextInt(7) - 3));
        };
    }

    /** Always a float, and a multiple of a small power of two. */
    DialectPair number(int depth) {
        int less = depth - 1;
        return switch (random.nextInt(depth <= 0 ? 2 : 7)) {
            case 0 -> DialectPair.same("v");
            case 1 -> DialectPair.same(pick("v", "grown", "level"));
            case 2 ->
                DialectPair.of(
                        "%s " + pick("+", "-", "*") + " %s",
                        number(less),
                        random.nextBoolean() ? number(less) : whole(less));
            case 3 ->
                DialectPair.of(pick("abs(%s)", "round(%s)", "(%s) / 4", "(%s) / 0", "coalesce(%s, 0.5)"), number(less));
            case 4 -> DialectPair.of("case when %s then %s end", condition(less), number(less));
            case 5 -> DialectPair.of("%s * 1", textAsNumber());
            default -> DialectPair.of("coalesce(%s, %s)", number(less), number(less));
        };
    }

    DialectPair text(int depth) {
        return switch (random.nextInt(depth <= 0 ? 2 : 6)) {
            case 0 -> DialectPair.same("dev");
            case 1 -> DialectPair.same(pick("dev", "note", "state", "state"));
            case 2 -> DialectPair.same(pick("lower(dev)", "upper(dev)", "dev || n"));
            case 3 -> DialectPair.of("coalesce(%s, %s)", text(depth - 1), textLiteral());
            case 4 -> DialectPair.of("%s || %s", text(depth - 1), textLiteral());
            default -> DialectPair.of("case when %s then %s else 'z' end", condition(depth - 1), text(depth - 1));
        };
    }

    DialectPair condition(int depth) {
        int less = depth - 1;
        String operator = pick("=", "<>", "!=", "<", "<=", ">", ">=");
        String compare = "%s " + operator + " %s";
        String not = pick("", "", "not ");
        return switch (random.nextInt(depth <= 0 ? 13 : 18)) {
            case 0 -> DialectPair.of(compare, whole(less), DialectPair.same(random.nextInt(30) - 5));
            case 1 ->
                DialectPair.of(
                        compare,
                        DialectPair.same(random.nextInt(80) / 2.0),
                        random.nextBoolean() ? number(less) : whole(less));
            case 2 -> DialectPair.of(compare, number(less), whole(less));
            case 3 ->
                DialectPair.of(
                        compare,
                        operator.matches("[<>]=?") ? collated(text(less), "compared") : text(less),
                        random.nextInt(4) == 0 ? text(0) : textLiteral());
            case 4, 5 -> DialectPair.of(compare, DialectPair.same("timestamp"), time());
            case 6 -> DialectPair.of("timestamp " + not + "between %s and %s", time(), time());
            case 7 ->
                DialectPair.of("%s is " + not + "null", DialectPair.same(pick("dev", "n", "v", "ok", "note", "grown")));
            case 8 ->
                DialectPair.of("%s " + not + "in (1, 2, %s)", whole(less), DialectPair.same(pick("7", "null", "id")));
            case 9 -> DialectPair.of("%s " + not + "in (%s, %s)", text(less), textLiteral(), textLiteral());
            case 10 ->
                DialectPair.of(
                        "%s " + not + "like %s",
                        text(less),
                        DialectPair.same(pick("'b'", "'P%'", "'%p_2'", "'_1%'", "'%!%' escape '!'", "'%'")));
            case 11 ->
                DialectPair.same(
                        pick("ok", "ok = true", "ok is not true", "ok = 0", "w > 100.5", "w between -10 and 400"));
            case 12 ->
                DialectPair.of(
                        pick(compare, "%s " + not + "between 7 and %s", "%s " + not + "in (7, 9.5, 12, 25, %s)"),
                        textAsNumber(),
                        DialectPair.same(random.nextInt(8) * 7));
            case 13 -> DialectPair.of(pick("not %s", "not (%s)"), condition(less));
            case 14, 15 -> DialectPair.of(pick("%s and %s", "(%s) and (%s)"), condition(less), condition(less));
            default -> DialectPair.of("%s or %s", condition(less), condition(less));
        };
    }

    /** One whose value does not depend on the order of summing. */
    DialectPair exactAggregate() {
        return switch (random.nextInt(8)) {
            case 0 -> DialectPair.same("count(*)");
            case 1 -> DialectPair.of(pick("count(%s)", "count(distinct %s)", "count(distinct(%s))"), value(1));
            case 2 -> DialectPair.of(pick("sum(%s)", "min(%s)", "max(%s)"), whole(1));
            case 3, 4 -> DialectPair.of(pick("sum(%s)", "min(%s)", "max(%s)"), number(random.nextInt(2)));
            case 5 -> DialectPair.of("range(%s)", "(max(%s) - min(%<s))", number(0));
            // The id is the order of arrival.
            case 6 -> new DialectPair("first(n)", "substr(min(timestamp || (id + 100000) || n), 34) + 0");
            default -> new DialectPair("last(n)", "substr(max(timestamp || (id + 100000) || n), 34) + 0");
        };
    }

    DialectPair aggregate() {
        return switch (random.nextInt(12)) {
            case 0 -> DialectPair.of("avg(%s)", random.nextBoolean() ? whole(1) : number(1));
            case 1 -> DialectPair.same(pick("sum(w)", "avg(w)", "min(w)", "max(w)", "sum(ok)", "round(max(v), 1)"));
            case 2 -> DialectPair.same(pick("min(timestamp)", "max(timestamp)", "count(level_text)"));
            case 6 -> DialectPair.of("min(%s)", collated(text(1), "sorted"));
            case 7 -> DialectPair.of("max(%s)", collated(text(1), "numbers_greatest"));
            case 3 ->
                DialectPair.of(
                        "stddev(%s)",
                        "sqrt((total((%s) * (%<s)) - total(%<s) * total(%<s) / count(%<s)) / (count(%<s) - 1))",
                        number(0));
            case 4 -> DialectPair.of(pick("sum(%s)", "avg(%s)", "max(%s) * 1", "min(%s) * 1"), textAsNumber());
            case 5 -> DialectPair.of("(%s) - (%s)", exactAggregate(), exactAggregate());
            default -> exactAggregate();
        };
    }

    /** A call of {@code increments} in UTC, and the start of its bucket. */
    DialectPair increments() {
        int count = 1 + random.nextInt(7);
        String unit = pick("minute", "hour", "hours", "day", "week", "month");
        if (unit.equals("month")) {
            return new DialectPair(
                    "increments(month, 1, timestamp)", "substr(timestamp, 1, 7) || '-01T00:00:00.000000Z'");
        }
        count *= unit.equals("minute") ? 45 : 1;
        long width = count * seconds(unit);
        long origin = unit.equals("week") ? 3 * seconds("day") : 0;
        return new DialectPair(
                "increments(%s, %d, timestamp)".formatted(unit, count),
                (FROM_SECONDS + "(unixepoch(substr(timestamp, 1, 19)) + %d) / %d * %<d - %d, 'unixepoch')")
                        .formatted(origin, width, origin));
    }

    DialectPair period() {
        String unit = pick("minute", "hour", "day", "week");
        int count = 1 + random.nextInt(5);
        DialectPair filter = random.nextBoolean() ? condition(0) : DialectPair.same("true");
        String anchor = "(select max(timestamp) from t where timestamp <= %1$s and (%2$s))";
        String start = "(select strftime('%%Y-%%m-%%dT%%H:%%M:%%S', substr(a, 1, 19), '-" + count * seconds(unit)
                + " seconds') || substr(a, 20) from (select " + anchor + " as a))";
        return DialectPair.of(
                "period(" + unit + ", " + count + ", %s, timestamp"
                        + (filter.tarn().equals("true") ? ")" : ", and %s)"),
                "(timestamp <= " + anchor + " and timestamp > " + start + " and (%2$s))",
                time(),
                filter);
    }

    private static long seconds(String unit) {
        return ChronoUnit.valueOf(unit.replaceFirst("s?$", "s").toUpperCase(Locale.ROOT))
                .getDuration()
                .toSeconds();
    }

    private DialectPair time() {
        Instant time = RandomRows.START
                .plusSeconds(random.nextInt(RandomRows.SPAN_SECONDS + 200_000) - 100_000L)
                .truncatedTo(ChronoUnit.MINUTES);
        String tarn = switch (random.nextInt(4)) {
            case 0 -> "'" + time.atOffset(ZoneOffset.ofHours(2)) + "'";
            case 1 -> "'" + time.plus(3, ChronoUnit.DAYS) + "' " + pick("- 3 days", "-3d", "- 72 hours");
            case 2 -> "timestamp('" + time.plus(1, ChronoUnit.HOURS) + "', '-1 hour')";
            default ->
                "'" + LocalDateTime.ofInstant(time, ZoneOffset.UTC).toString().replace('T', ' ') + "'";
        };
        return new DialectPair(tarn, "'" + RandomRows.ISO.format(time) + "'");
    }

    private DialectPair textAsNumber() {
        return DialectPair.of("%s", "number(%s)", DialectPair.same(pick("quoted", "state", "state")));
    }

    /**
     * Gives SQLite one of the collations of {@link SqliteTextRules}, which does nothing to a value that is not text.
     */
    static DialectPair collated(DialectPair value, String collation) {
        return DialectPair.of("%s", "(%s) collate " + collation, value);
    }

    private DialectPair textLiteral() {
        List<String> texts = random.nextBoolean() ? RandomRows.DEVICES : RandomRows.STATES;
        return DialectPair.same("'" + texts.get(random.nextInt(texts.size())).replace("'", "''") + "'");
    }
}
