package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.INTERVAL;
import static tarn.api.function.Signature.ParameterType.TIMESTAMP;

import java.time.ZoneOffset;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.api.query.Interval;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.time.IntervalParser;
import tarn.columns.time.TimeBuckets;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.MacroArguments;

/** PostgreSQL's {@code date_bin}. */
public final class DateBinFunction extends DeclaredFunction implements FunctionMacro {
    public DateBinFunction() {
        super(
                new FunctionHelp(
                        "Time",
                        "The start of the bin that holds a time. Bins have a fixed length and count from an origin, whatever a zone's clock does.",
                        "date_bin('15 minutes', '2026-03-01 10:20', '2026-01-01 00:02')",
                        "2026-03-01T10:17:00.000000Z"),
                Signature.of(
                        "date_bin",
                        ColumnType.TIMESTAMP,
                        INTERVAL.named("width"),
                        TIMESTAMP.named("time"),
                        TIMESTAMP.constant("origin")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Interval width = IntervalParser.parse(String.valueOf(MacroArguments.constant(arguments.get(0))));
        if (width.months() != 0) {
            throw FunctionErrors.invalid("date_bin() needs a fixed width. For months or years, use time_bucket().");
        }
        return MacroArguments.constant(arguments.get(2)) instanceof Long origin
                ? TimeBuckets.canonical(arguments.get(1), width, ZoneOffset.UTC, new Interval(0, origin))
                : new Expr.Literal(ColumnType.TIMESTAMP, null);
    }
}
