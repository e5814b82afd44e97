package tarn.query.planner.analyze.typing;

import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.api.sql.QueryPlan;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.time.TimeZoneNames;
import tarn.columns.time.Timestamps;
import tarn.kit.command.CastArguments;
import tarn.kit.command.SpellingSuggester;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;

/** Turns casts into calls of functions: those to SQL's types, and those of AnyLog that a function can do. */
public final class CastResolver {
    private static final int MAX_CHAIN = 32;
    private static final int MAX_WIDTH = 1_000;
    private static final int MAX_DIGITS = 100;
    private static final int SECOND_DIGITS = 6;
    private static final String ANY_DAY = "1970-01-01";
    private static final Expr WHITE_SPACE = SqlLiterals.text(" \t\n\r\f");
    private static final List<String> ONLY_SHOWN = List.of("format", "timediff", "timezone", "function");
    private static final List<String> COMMON_NAMES = List.of(
            "boolean", "integer", "bigint", "float", "numeric", "text", "varchar", "timestamp", "date", "datetime");

    private final ZoneId zone;
    private final TypeCoercion coercion;
    private final OperatorResolver operators;
    private final FunctionResolver functions;
    private final TimeArithmetic times;
    private final ValueMeanings meanings;

    public CastResolver(
            ZoneId zone,
            TypeCoercion coercion,
            OperatorResolver operators,
            FunctionResolver functions,
            TimeArithmetic times,
            ValueMeanings meanings) {
        this.meanings = meanings;
        this.zone = zone;
        this.coercion = coercion;
        this.operators = operators;
        this.functions = functions;
        this.times = times;
    }

    /** Whether a cast shows different values differently, so that groups of the values are groups of what it shows. */
    public static boolean keepsValuesApart(QueryPlan.ColumnCast cast) {
        return List.of("str", "timezone", "timediff").contains(cast.name());
    }

    /** Applies casts from left to right. {@code ::timezone} sets the zone of a {@code ::datetime} that follows it. */
    public Expr apply(Expr value, List<QueryPlan.ColumnCast> casts, boolean nullOnFailure) {
        Expr result = value;
        for (int i = 0; i < casts.size(); i++) {
            QueryPlan.ColumnCast cast = casts.get(i);
            if (cast.name().equals("timezone")
                    && i + 1 < casts.size()
                    && casts.get(i + 1).name().equals("datetime")) {
                String name = CastArguments.unquote(cast.argument());
                result = strftime(result, casts.get(++i), TimeZoneNames.resolve(name.isEmpty() ? "local" : name));
            } else {
                result = apply(result, cast, nullOnFailure);
            }
        }
        return result;
    }

    /**
     * What the trailing casts of a result column show. Unlike a cast to SQL's integer, {@code ::int} cuts the fraction.
     */
    public Expr asShown(Expr value, List<QueryPlan.ColumnCast> casts) {
        if (casts.size() > MAX_CHAIN) {
            throw SqlErrors.semanticError("A value may have " + MAX_CHAIN + " casts at most here. Remove some.");
        }
        int cut = casts.lastIndexOf(new QueryPlan.ColumnCast("int", ""));
        if (cut < 0) {
            return apply(value, casts, false);
        }
        Expr number = asShown(value, casts.subList(0, cut));
        boolean mayHaveFraction =
                number.type() == ColumnType.FLOAT || number.type().text();
        return apply(
                mayHaveFraction ? functions.call("trunc", to(ColumnType.FLOAT, number, false)) : number,
                casts.subList(cut, casts.size()),
                false);
    }

    private Expr apply(Expr value, QueryPlan.ColumnCast cast, boolean lenient) {
        return switch (cast.name()) {
            case "bool", "boolean" -> to(ColumnType.BOOL, value, lenient);
            case "int", "integer", "bigint", "smallint", "tinyint", "int2", "int4", "int8" ->
                to(ColumnType.INT, value, lenient);
            case "double", "double precision", "real", "float4", "float8" -> to(ColumnType.FLOAT, value, lenient);
            case "float" -> rounded(value, cast, cast.argument(), lenient);
            case "numeric", "decimal", "dec" -> rounded(value, cast, scaleOf(cast), lenient);
            case "str" -> to(ColumnType.TEXT, value, lenient);
            case "text", "string", "json", "jsonb", "uuid", "name" -> toText(value);
            case "char", "character" ->
                functions.call(
                        "left",
                        toText(value),
                        cast.argument().isEmpty()
                                ? SqlLiterals.integer(1)
                                : count(cast, cast.argument(), Integer.MAX_VALUE));
            case "varchar", "character varying", "char varying", "bpchar" -> {
                Expr text = toText(value);
                yield cast.argument().isEmpty()
                        ? text
                        : functions.call("left", text, count(cast, cast.argument(), Integer.MAX_VALUE));
            }
            case "timestamp", "timestamptz", "timestamp with time zone", "timestamp without time zone" ->
                roundedTime(to(ColumnType.TIMESTAMP, value, lenient), cast);
            case "date" -> times.dateOf(to(ColumnType.TIMESTAMP, value, lenient));
            case "time", "time without time zone" -> toTimeOfDay(value, cast, lenient);
            case "interval" ->
                throw SqlErrors.semanticError("Only a constant can be cast to an interval."
                        + " Multiply a number by its unit, as in n * interval '1 second'.");
            case "datetime" ->
                cast.argument().isEmpty() ? to(ColumnType.TIMESTAMP, value, lenient) : strftime(value, cast, zone);
            case "lstrip", "rstrip", "ljust", "rjust", "replace" -> editText(to(ColumnType.TEXT, value, lenient), cast);
            default -> throw notComputable(cast);
        };
    }

    public Expr toTimestamp(Expr value) {
        return to(ColumnType.TIMESTAMP, value, false);
    }

    private Expr toText(Expr value) {
        return ConstantFolder.fold(functions.asText(value));
    }

    /** {@code timestamp(digits)} rounds the seconds. */
    private Expr roundedTime(Expr time, QueryPlan.ColumnCast cast) {
        if (cast.argument().isEmpty()) {
            return time;
        }
        long digits = (Long) Objects.requireNonNull(
                count(cast, cast.argument(), SECOND_DIGITS).value());
        long step = (long) Math.pow(10, SECOND_DIGITS - digits);
        return functions.call(
                "date_bin",
                SqlLiterals.text(new Interval(0, step).toString()),
                times.shift(time, new Interval(0, step / 2)),
                SqlLiterals.time(0));
    }

    /** A time of day is held as its seconds, as a length of time is. */
    private Expr toTimeOfDay(Expr value, QueryPlan.ColumnCast cast, boolean lenient) {
        Expr seconds;
        if (meanings.isDuration(value)) {
            Expr day = SqlLiterals.integer(Timestamps.DAY / Timestamps.SECOND);
            seconds = operators.resolve(
                    Op.REMAINDER, operators.resolve(Op.ADD, operators.resolve(Op.REMAINDER, value, day), day), day);
        } else if (value.type().text() && !TypeCoercion.spellsTime(value)) {
            Expr spelled = operators.resolve(Op.CONCAT, SqlLiterals.text(ANY_DAY + " "), value);
            seconds = operators.resolve(
                    Op.SUBTRACT, to(ColumnType.TIMESTAMP, spelled, lenient), SqlLiterals.text(ANY_DAY));
        } else {
            seconds = times.timeOfDay(coercion.asTime(value, "A cast to time"));
        }
        return meanings.with(
                ValueMeaning.DURATION, ConstantFolder.fold(rounded(seconds, cast, cast.argument(), lenient)));
    }

    private Expr to(ColumnType type, Expr value, boolean lenient) {
        if (value.type() == type || SqlLiterals.isNull(value)) {
            // A date becomes a timestamp, and a field of a time becomes an integer like any other.
            ValueMeaning meaning = meanings.of(value);
            Expr same = TypeCoercion.convert(value, type);
            return meaning.isDate() || meaning == ValueMeaning.TIME_FIELD
                    ? meanings.with(ValueMeaning.PLAIN, same)
                    : same;
        }
        if (type == ColumnType.TIMESTAMP && value instanceof Expr.Literal && !lenient) {
            return coercion.asTime(value, "A cast");
        }
        // The stores know this conversion, which cannot fail.
        if (type == ColumnType.FLOAT && value.type() == ColumnType.INT) {
            return TypeCoercion.convert(value, type);
        }
        String function = (lenient ? "try_cast_" : "cast_") + type.name().toLowerCase(Locale.ROOT);
        return ConstantFolder.fold(functions.call(function, value));
    }

    private Expr rounded(Expr value, QueryPlan.ColumnCast cast, String digits, boolean lenient) {
        if (CastArguments.unquote(digits).startsWith("%")) {
            throw notComputable(cast);
        }
        Expr number = to(ColumnType.FLOAT, value, lenient);
        return digits.isEmpty() ? number : operators.resolve(Op.ROUND, number, count(cast, digits, MAX_DIGITS));
    }

    /** The digits after the point in {@code numeric(precision[, scale])}. */
    private static String scaleOf(QueryPlan.ColumnCast cast) {
        int comma = cast.argument().indexOf(',');
        return comma >= 0
                ? cast.argument().substring(comma + 1)
                : cast.argument().isEmpty() ? "" : "0";
    }

    private Expr strftime(Expr value, QueryPlan.ColumnCast cast, ZoneId shownIn) {
        return functions.callInZone(
                shownIn,
                "strftime",
                to(ColumnType.TIMESTAMP, value, false),
                SqlLiterals.text(CastArguments.unquote(cast.argument())));
    }

    private Expr editText(Expr text, QueryPlan.ColumnCast cast) {
        return switch (cast.name()) {
            case "lstrip" -> functions.call("ltrim", text, WHITE_SPACE);
            case "rstrip" -> functions.call("rtrim", text, WHITE_SPACE);
            case "ljust" -> functions.call("rpad", text, count(cast, cast.argument(), MAX_WIDTH));
            case "rjust" -> {
                Expr width = count(cast, cast.argument(), MAX_WIDTH);
                yield functions.call("lpad", functions.call("right", text, width), width);
            }
            default -> replaceFirst(text, cast);
        };
    }

    private Expr replaceFirst(Expr text, QueryPlan.ColumnCast cast) {
        Map.Entry<String, String> texts = CastArguments.replacement(cast.argument())
                .orElseThrow(() -> SqlErrors.semanticError("Write ::replace(old by new)."));
        return functions.call(
                "regexp_replace",
                text,
                SqlLiterals.text(texts.getKey().replaceAll("\\p{Punct}", "\\\\$0")),
                SqlLiterals.text(texts.getValue().replace("\\", "\\\\")));
    }

    private static Expr.Literal count(QueryPlan.ColumnCast cast, String text, int max) {
        return SqlLiterals.number(CastArguments.unquote(text.strip()))
                .filter(number -> number.value() instanceof Long count && count >= 0 && count <= max)
                .orElseThrow(() -> SqlErrors.semanticError("::" + cast.name() + " takes a whole number from 0 to " + max
                        + ", not " + SqlErrors.quote(text) + "."));
    }

    private static TarnException notComputable(QueryPlan.ColumnCast cast) {
        String remedy =
                "can only end an entry of the outermost select list, and not one that GROUP BY or DISTINCT goes by."
                        + " Select the plain value in a subquery, and cast it outside.";
        if (ONLY_SHOWN.contains(cast.name()) || cast.name().equals("float")) {
            return SqlErrors.semanticError(
                    "::" + cast.name() + "(" + cast.argument() + ") formats finished rows, so it " + remedy);
        }
        return SqlErrors.semanticError("There is no type " + SqlErrors.quote(cast.name()) + "."
                + SpellingSuggester.hint(cast.name(), COMMON_NAMES)
                + " The types are boolean, integer, float, text, timestamp, date and time. A bundle's cast " + remedy);
    }
}
