package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Op;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.time.IntervalParser;
import tarn.columns.time.ZoneClock;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.MacroArguments;
import tarn.query.functions.support.ZoneArguments;

/** {@code extract} and {@code date_part}. The type of the result depends on the field. */
public final class ExtractFunction extends DeclaredFunction implements FunctionMacro {
    private final DatePartFunction wholeParts;

    public ExtractFunction(DatePartFunction wholeParts) {
        super(
                new FunctionHelp(
                        "Time",
                        "A part of a time, in the zone given or else the query's: year, quarter, month, week, day, hour, minute, second (with its fraction), milliseconds, microseconds, dow (Sunday is 0), isodow (Sunday is 7), doy, isoyear, decade, century, millennium, timezone (in seconds) or epoch. The epoch of a length of time is its seconds.",
                        "extract(hour from timestamp '2026-03-01 10:20')",
                        "10"),
                Signature.of(
                        "extract",
                        ColumnType.FLOAT,
                        TEXT.constant("field"),
                        ANY.named("time"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "date_part",
                        ColumnType.FLOAT,
                        TEXT.constant("field"),
                        ANY.named("time"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "date_part", ColumnType.FLOAT, TEXT.constant("field"), ANY.named("time"), TEXT.named("zone")));
        this.wholeParts = wholeParts;
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        String field = fieldName(
                String.valueOf(MacroArguments.constant(arguments.get(0))).toLowerCase(Locale.ROOT));
        Expr value = arguments.get(1);
        if (value.type().numeric() && !MacroArguments.isNull(value)) {
            if (!field.equals("epoch")) {
                throw FunctionErrors.invalid(
                        "A number of seconds has only the field epoch. Divide that by 3600 for hours; for a time in seconds, use to_timestamp().");
            }
            return value;
        }
        Expr time = MacroArguments.time(value, signature.name(), context);
        Optional<List<Expr>> moved = ZoneArguments.wallClockOperands(time);
        if (field.equals("epoch")) {
            // As in PostgreSQL, the epoch of a wall clock's time counts from 1970 on that clock.
            Expr inUtc = moved.map(zoned -> time.withOperands(
                            List.of(zoned.get(0), zoned.get(1), MacroArguments.text(ZoneOffset.UTC.getId()))))
                    .orElse(time);
            return context.call("epoch", List.of(inUtc));
        }
        List<Expr> zoned = moved.orElse(List.of(time, ZoneArguments.checked(arguments.get(2))));
        return switch (field) {
            case "second" -> divide(wholePart("microseconds", zoned), 1e6, context);
            case "milliseconds" -> divide(wholePart("microseconds", zoned), 1e3, context);
            default -> wholePart(field, zoned);
        };
    }

    private Expr wholePart(String field, List<Expr> timeAndZone) {
        DatePartFunction.reader(field, new ZoneClock(ZoneOffset.UTC));
        return wholeParts.callWith(
                wholeParts.signatures().get(0),
                List.of(MacroArguments.text(field), timeAndZone.get(0), timeAndZone.get(1)));
    }

    private static Expr divide(Expr micros, double divisor, MacroContext context) {
        return context.operator(Op.DIVIDE, List.of(micros, new Expr.Literal(ColumnType.FLOAT, divisor)));
    }

    /** One name for each field, so that {@code hours} and {@code hour} make equal expressions. */
    private static String fieldName(String written) {
        return IntervalParser.findUnit(written)
                .map(unit -> switch (unit) {
                    case MICROS -> "microseconds";
                    case MILLIS -> "milliseconds";
                    case CENTURIES -> "century";
                    case MILLENNIA -> "millennium";
                    default ->
                        unit.name().substring(0, unit.name().length() - 1).toLowerCase(Locale.ROOT);
                })
                .orElse(written);
    }
}
