package tarn.query.planner.analyze.typing;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import tarn.api.data.ColumnType;
import tarn.api.query.CastProvider;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.sql.PlanningContext;
import tarn.api.sql.QueryPlan;
import tarn.columns.cast.CastException;
import tarn.columns.cast.CastValues;
import tarn.columns.cast.ResultCastFunction;
import tarn.columns.cast.Variants;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.time.Timestamps;
import tarn.kit.command.CastArguments;
import tarn.kit.command.SpellingSuggester;
import tarn.query.planner.syntax.SqlLiterals;

/** Turns AnyLog's casts of one value, and those that bundles provide, into calls of functions. */
public final class ResultCastResolver {
    static final List<String> NAMES = List.of(
            "float int str ljust rjust format datetime function lstrip rstrip timediff timezone replace".split(" "));

    private final PlanningContext context;
    private final FunctionResolver functions;
    /** One function for each provider, so that a cast that is written twice is the same expression. */
    private final Map<CastProvider, ResultCastFunction> provided = new HashMap<>();

    public ResultCastResolver(PlanningContext context, FunctionResolver functions) {
        this.context = context;
        this.functions = functions;
    }

    public ShownValue typed(Expr value) {
        return new ShownValue(value, ShownValue.Form.TYPED, context.zone());
    }

    public ShownValue variant(Expr value, ShownValue.Form form) {
        return new ShownValue(value, form, context.zone());
    }

    /** Applies any cast but {@code ::function}. */
    public ShownValue apply(ShownValue value, QueryPlan.ColumnCast cast) {
        String argument = CastArguments.unquote(cast.argument());
        return switch (cast.name()) {
            case "timezone" ->
                new ShownValue(
                        asTime(value, context.zone()),
                        ShownValue.Form.TYPED,
                        CastValues.parseZone(argument.isEmpty() ? "local" : argument));
            case "float" ->
                argument.startsWith("%")
                        ? checked("thousands", value, argument.substring(1))
                        : checked("float", value, argument);
            case "timediff" ->
                checked(
                        "timediff",
                        typed(asTime(value, context.zone())),
                        isNow(argument) ? Timestamps.formatUtc(context.now()) : argument);
            case "datetime" -> {
                ShownValue text = checked("datetime", value, cast.argument());
                // The optimizer knows which buckets strftime() can be computed from.
                yield value.is(ColumnType.TIMESTAMP)
                        ? typed(functions.callInZone(
                                value.zone(), "strftime", value.expr(), SqlLiterals.text(argument)))
                        : text;
            }
            default ->
                NAMES.contains(cast.name())
                        ? checked(cast.name(), value, cast.argument())
                        : fromProvider(value, cast.name(), argument);
        };
    }

    private static boolean isNow(String argument) {
        return Set.of("", "now", "now()").contains(argument.toLowerCase(Locale.ROOT));
    }

    /** A trial on null reports a bad argument even if there are no rows. */
    private ShownValue checked(String name, ShownValue value, String argument) {
        ConstantFolder.valueOf(call(name, SqlLiterals.NULL, argument, value.zone()));
        return typed(call(name, asOperand(value), argument, value.zone()));
    }

    private Expr call(String name, Expr operand, String argument, ZoneId zone) {
        return functions.call("::" + name, operand, SqlLiterals.text(argument), SqlLiterals.text(zone.getId()));
    }

    private ShownValue fromProvider(ShownValue value, String name, String argument) {
        List<String> known = new ArrayList<>(NAMES);
        for (CastProvider provider : context.providedCasts()) {
            if (provider.name().equalsIgnoreCase(name)) {
                ResultCastFunction function = provided.computeIfAbsent(provider, ResultCastResolver::asFunction);
                return variant(
                        function.callWith(
                                function.signatures().get(0),
                                List.of(
                                        asOperand(value),
                                        SqlLiterals.text(argument),
                                        SqlLiterals.text(value.zone().getId()))),
                        ShownValue.Form.ANY);
            }
            known.add(provider.name());
        }
        throw new CastException("there is no such cast." + SpellingSuggester.hint(name, known) + " The casts are "
                        + String.join(", ", known))
                .in("::" + name);
    }

    private static ResultCastFunction asFunction(CastProvider provider) {
        return ResultCastFunction.local(provider.name(), (argument, zone) -> value -> {
            Object result = provider.apply(value, argument);
            if (result instanceof Double number && !Double.isFinite(number)) {
                throw new CastException("its provider returned " + number + ", which JSON cannot hold");
            }
            return Variants.encode(result);
        });
    }

    /** The value as the functions of casts take it, which is as a variant if it is text. */
    public Expr asOperand(ShownValue value) {
        return value.isText() ? asVariant(value) : value.expr();
    }

    public Expr asVariant(ShownValue value) {
        if (value.form() != ShownValue.Form.TYPED) {
            return value.expr();
        }
        return value.isText()
                ? new Expr.Call(
                        Op.CONCAT, ColumnType.TEXT, List.of(SqlLiterals.text(Variants.encode("")), value.expr()))
                : call("variant", value.expr(), "", value.zone());
    }

    /** A value as a timestamp. Text is read in the given zone. */
    public Expr asTime(ShownValue value, ZoneId zone) {
        return value.is(ColumnType.TIMESTAMP) ? value.expr() : call("instant", asOperand(value), "", zone);
    }

    /** Converts to an integer, a float or text, as {@code ::int}, {@code ::float} and {@code ::str} do. */
    public Expr as(ColumnType type, ShownValue value) {
        if (value.is(type) || (value.is(ColumnType.INT) && type == ColumnType.FLOAT)) {
            return TypeCoercion.convert(value.expr(), type);
        }
        String name = type == ColumnType.INT ? "int" : type == ColumnType.FLOAT ? "float" : "str";
        return call(name, asOperand(value), "", value.zone());
    }

    /** The value in the one SQL type that holds all of its form. */
    public Expr asSql(ShownValue value) {
        return switch (value.form()) {
            case TYPED -> value.expr();
            case WHOLE -> as(ColumnType.INT, value);
            case NUMBER -> as(ColumnType.FLOAT, value);
            case ANY -> as(ColumnType.TEXT, value);
        };
    }

    /** The value to group by, in which 0 and 0.0 are one. */
    public ShownValue asKey(ShownValue value) {
        return value.form() == ShownValue.Form.NUMBER
                ? value.with(call("number key", value.expr(), "", value.zone()))
                : value;
    }
}
