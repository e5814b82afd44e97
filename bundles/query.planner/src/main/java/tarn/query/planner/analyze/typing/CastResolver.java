package tarn.query.planner.analyze.typing;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.sql.QueryPlan;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.time.TimeZoneNames;
import tarn.kit.command.CastArguments;
import tarn.kit.command.SpellingSuggester;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;

/** Turns casts into calls of functions: those to SQL's types, and those of AnyLog that a function can do. */
public final class CastResolver {
    private static final int MAX_CHAIN = 32;
    private static final int MAX_WIDTH = 1_000;
    private static final int MAX_DIGITS = 100;
    private static final Expr WHITE_SPACE = SqlLiterals.text(" \t\n\r\f");
    private static final List<String> ONLY_SHOWN = List.of("format", "timediff", "timezone", "function");
    private static final List<String> COMMON_NAMES = List.of(
            "boolean", "integer", "bigint", "float", "numeric", "text", "varchar", "timestamp", "date", "datetime");

    private final ZoneId zone;
    private final TypeCoercion coercion;
    private final OperatorResolver operators;
    private final FunctionResolver functions;
    private final TimeArithmetic times;

    public CastResolver(
            ZoneId zone,
            TypeCoercion coercion,
            OperatorResolver operators,
            FunctionResolver functions,
            TimeArithmetic times) {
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
            case "text", "str", "string", "json", "jsonb", "uuid", "name" -> to(ColumnType.TEXT, value, lenient);
            case "varchar", "char", "character", "character varying", "char varying", "bpchar" -> {
                Expr text = to(ColumnType.TEXT, value, lenient);
                yield cast.argument().isEmpty()
                        ? text
                        : functions.call("left", text, count(cast, cast.argument(), Integer.MAX_VALUE));
            }
            case "timestamp", "timestamptz", "timestamp with time zone", "timestamp without time zone" ->
                to(ColumnType.TIMESTAMP, value, lenient);
            case "date" -> times.startOf(to(ColumnType.TIMESTAMP, value, lenient), ChronoUnit.DAYS);
            case "interval" ->
                throw SqlErrors.semanticError("Only a constant can be cast to an interval."
                        + " Multiply a number by its unit, as in n * interval '1 second'.");
            case "datetime" ->
                cast.argument().isEmpty() ? to(ColumnType.TIMESTAMP, value, lenient) : strftime(value, cast, zone);
            case "lstrip", "rstrip", "ljust", "rjust", "replace" -> editText(to(ColumnType.TEXT, value, lenient), cast);
            default -> throw notComputable(cast);
        };
    }

    private Expr to(ColumnType type, Expr value, boolean lenient) {
        if (value.type() == type || SqlLiterals.isNull(value)) {
            return TypeCoercion.convert(value, type);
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

    private static Expr count(QueryPlan.ColumnCast cast, String text, int max) {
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
                + " The types are boolean, integer, float, text, timestamp and date. A bundle's cast " + remedy);
    }
}
