package tarn.query.engine.differential;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Random expressions. In a template, {@code $I $F $T $D $B} stand for an integer, a float, a text, a time and a
 * condition.
 */
record RandomScalars(SqlDice dice) {
    private static final Pattern OPERAND = Pattern.compile("\\$([IFTDB])");
    private static final Map<String, SampleType> OPERAND_TYPES = Map.of(
            "I",
            SampleType.INT,
            "F",
            SampleType.FLOAT,
            "T",
            SampleType.TEXT,
            "D",
            SampleType.TIMESTAMP,
            "B",
            SampleType.BOOL);

    private static final Map<SampleType, List<String>> PORTABLE = Map.of(
            SampleType.INT,
            List.of(
                    "($I + $I)",
                    "($I - $I * 2)",
                    "($I / 2)",
                    "($I % 3)",
                    "abs($I)",
                    "coalesce($I, $I)",
                    "nullif($I, $I)",
                    "length($T)",
                    "case when $B then $I else $I end",
                    "case when $B then $I end",
                    "cast(floor($F) as integer)",
                    "cast(sign($F) as integer)"),
            SampleType.FLOAT,
            List.of(
                    "($F + $F)",
                    "($F - $I)",
                    "($F * 2)",
                    "coalesce($F, $F)",
                    "ceil($F)",
                    "abs($F)",
                    "cast($I as double precision)",
                    "case when $B then $F else $F end",
                    "power($I % 4, 2)"),
            SampleType.TEXT,
            List.of(
                    "($T || $T)",
                    "substr($T, 2, 2)",
                    "coalesce($T, $T)",
                    "lower(upper($T))",
                    "replace($T, 'p', 'qq')",
                    "rtrim($T, 'nr')",
                    "case when $B then $T end",
                    "('k' || cast($I as text))"),
            SampleType.TIMESTAMP,
            List.of("coalesce($D, $D)", "case when $B then $D else $D end"),
            SampleType.BOOL,
            List.of(
                    "($I < $I)",
                    "($I = $I)",
                    "($I <> $I)",
                    "($F >= $F)",
                    "($F > $I)",
                    "($T = $T)",
                    "($T <= $T)",
                    "($D < $D)",
                    "($D >= $D)",
                    "($D >= '2026-03-01 12:00:00')",
                    "($D < '2026-03-01 13:10:00')",
                    "($I between 1 and 6)",
                    "($I in (0, 2, 3, 7))",
                    "($T not in ('fan', 'north'))",
                    "($T like '%a%')",
                    "($I is null)",
                    "($T is not null)",
                    "(not $B)",
                    "($B and $B)",
                    "($B or $B)",
                    "($I is distinct from $I)",
                    "($T is not distinct from $T)"));

    private static final Map<SampleType, List<String>> NOT_IN_SQLITE = Map.of(
            SampleType.INT,
            List.of(
                    "extract(hour from $D)",
                    "extract(minute from $D)",
                    "greatest($I, $I)",
                    "strpos($T, 'a')",
                    "try_cast(case when $B then '12' else $T end as integer)",
                    "(($I)::bigint + 1)",
                    "mod($I, 4)",
                    "extract(dow from $D)",
                    "json_array_length('[1,' || cast($I as text) || ']')",
                    "cast(json_extract('[5,[6,7]]', '$[1][' || cast(abs($I) % 3 as text) || ']') as integer)"),
            SampleType.FLOAT,
            List.of(
                    "least($F, $F)",
                    "trunc($F)",
                    "round($F)",
                    "sqrt(power(($I)::double precision, 2))",
                    "(extract(epoch from $D) - 1772359200)",
                    "extract(epoch from $D - $D)",
                    "(floor(extract(epoch from $D) / 1800) * 1800 - 1772359200)"),
            SampleType.TEXT,
            List.of(
                    "left($T, 2)",
                    "lpad($T, 5, 'z')",
                    "reverse($T)",
                    "split_part($T, 'a', 1)",
                    "regexp_replace($T, '[aeiou]+', 'y')",
                    "concat($T, 'x')",
                    "to_char($D, 'DD HH24:MI')"),
            SampleType.TIMESTAMP,
            List.of(
                    "date_trunc('hour', $D)",
                    "time_bucket(interval '30 minutes', $D)",
                    "time_bucket(interval '7 minutes', $D)",
                    "time_bucket(interval '2 hours', $D, interval '20 minutes')",
                    "date_bin(interval '50 minutes', $D, timestamp '2026-03-01 00:05:00')",
                    "time_bucket(interval '120 minutes', $D, 'Asia/Kolkata')",
                    "(($D at time zone 'UTC') at time zone 'America/Chicago')",
                    "to_timestamp(1772359200 + $I * 600)",
                    "($D + interval '10 minutes')",
                    "($D - interval '1 hour')"),
            SampleType.BOOL,
            List.of("regexp_like($T, '^(p|f).+n?')", "starts_with($T, 'p')", "($D - $D > interval '40 minutes')"));

    SqlValue any(List<SqlValue> scope, int depth) {
        SampleType type = dice.pick(scope).type();
        return new SqlValue(of(type, scope, depth), type);
    }

    String of(SampleType type, List<SqlValue> scope, int depth) {
        if (depth <= 0 || (type != SampleType.BOOL && dice.oneIn(2))) {
            return column(type, scope).filter(found -> !dice.oneIn(6)).orElseGet(() -> constant(type));
        }
        return fill(
                dice.pick(
                        PORTABLE.get(type),
                        dice.oneIn(2) && type == SampleType.BOOL ? List.of() : NOT_IN_SQLITE.get(type)),
                scope,
                depth - 1);
    }

    String fill(String template, List<SqlValue> scope, int depth) {
        return OPERAND.matcher(template)
                .replaceAll(operand -> Matcher.quoteReplacement(of(OPERAND_TYPES.get(operand.group(1)), scope, depth)));
    }

    Optional<String> column(SampleType type, List<SqlValue> scope) {
        List<SqlValue> fitting =
                scope.stream().filter(value -> value.type() == type).toList();
        return fitting.isEmpty()
                ? Optional.empty()
                : Optional.of(dice.pick(fitting).sql());
    }

    /** SQLite has no literal of a time, and quoted text is a time only where it is compared with one. */
    private String constant(SampleType type) {
        return type == SampleType.TIMESTAMP && dice.portable()
                ? "(select timestamp from meter where id = " + dice.upTo(23) + ")"
                : literal(type);
    }

    String literal(SampleType type) {
        return switch (type) {
            case INT -> Integer.toString(dice.upTo(8));
            case FLOAT -> dice.upTo(40) / 4.0 + "e0";
            case BOOL -> dice.pick("true", "true", "false");
            case TIMESTAMP ->
                (dice.portable() ? "'" : "timestamp '") + SampleTable.time(dice.upTo(SampleTable.MINUTES / 10) * 10L)
                        + "'";
            case TEXT -> "'" + dice.pick(SampleTable.DEVICES) + "'";
        };
    }
}
