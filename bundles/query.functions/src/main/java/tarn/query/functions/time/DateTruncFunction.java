package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TEXT;
import static tarn.api.function.Signature.ParameterType.TIMESTAMP;

import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Interval;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.time.IntervalParser;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.MacroArguments;
import tarn.query.functions.support.ZoneArguments;

/** {@code date_trunc}. */
public final class DateTruncFunction extends DeclaredFunction implements FunctionMacro {
    public DateTruncFunction() {
        super(
                new FunctionHelp(
                        "Time",
                        "The start of the microsecond, millisecond, second, minute, hour, day, week, month, quarter, year, decade, century or millennium that holds a time, in the zone given or else the query's. Weeks start on Monday.",
                        "date_trunc('month', '2026-03-29 12:00')",
                        "2026-03-01T00:00:00.000000Z"),
                Signature.of(
                        "date_trunc",
                        ColumnType.TIMESTAMP,
                        TEXT.constant("field"),
                        TIMESTAMP.named("time"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "date_trunc",
                        ColumnType.TIMESTAMP,
                        TEXT.constant("field"),
                        TIMESTAMP.named("time"),
                        TEXT.constant("zone")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Object zone = MacroArguments.constant(arguments.get(2));
        if (zone == null || !(MacroArguments.constant(arguments.get(0)) instanceof String field)) {
            return new Expr.Literal(ColumnType.TIMESTAMP, null);
        }
        String name = field.toLowerCase(Locale.ROOT);
        ChronoUnit unit = IntervalParser.findUnit(name).orElse(null);
        if (unit == null && !name.equals("quarter")) {
            throw FunctionErrors.invalid(
                    FunctionErrors.quote(field)
                            + " is not a unit of date_trunc(). Use one such as minute, day or quarter; time_bucket() takes any width.");
        }
        Interval width = IntervalParser.parse(unit == null ? "3 months" : "1 " + name);
        return TimeBuckets.canonical(
                arguments.get(1),
                width,
                ZoneArguments.resolve(zone.toString()),
                unit == null ? Interval.ZERO : edgeOf(unit));
    }

    private static Interval edgeOf(ChronoUnit unit) {
        return switch (unit) {
            case WEEKS -> new Interval(0, 4 * Timestamps.DAY);
            case CENTURIES, MILLENNIA -> new Interval((2001 - 1970) * 12, 0);
            default -> Interval.ZERO;
        };
    }
}
