package tarn.query.functions.format;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.expression.Expressions;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.ScalarValues;
import tarn.query.functions.support.ZoneArguments;

/** {@code to_char}. */
public final class ToCharFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {

    public ToCharFunction() {
        super(
                new FunctionHelp(
                        "Formats",
                        "A time, a number or a length of time as text, by one of PostgreSQL's patterns.",
                        "to_char(timestamp '2026-03-01 14:05', 'Dy DD Mon YYYY HH24:MI')",
                        "Sun 01 Mar 2026 14:05"),
                Signature.of(
                        "to_char",
                        ColumnType.TEXT,
                        ANY.named("value"),
                        TEXT.named("pattern"),
                        QUERY_ZONE.named("zone")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Expr value = arguments.get(0);
        if (value.type() == ColumnType.TIMESTAMP) {
            return callWith(signature, ZoneArguments.forPrinting(value, arguments.get(1), arguments.get(2)));
        }
        if (value instanceof Expr.Literal literal
                && literal.value() instanceof String text
                && ScalarValues.parseNumber(text).isEmpty()) {
            return callWith(
                    signature,
                    List.of(context.call("cast_timestamp", List.of(value)), arguments.get(1), arguments.get(2)));
        }
        Expr number = value.type() == ColumnType.INT ? value : Expressions.convert(value, ColumnType.FLOAT);
        return callWith(signature, List.of(number, arguments.get(1), arguments.get(2)));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        if (arguments.get(0).type() == ColumnType.TIMESTAMP) {
            Function<String, List<TimePatternPart>> patterns = RowKernels.cachingLast(TimePatternPart::parse);
            Function<String, ZoneId> zones = RowKernels.cachingLast(ZoneArguments::resolve);
            return RowKernels.map(
                    ColumnType.TEXT,
                    arguments,
                    rows,
                    row -> TimePatternPrinter.print(
                            patterns.apply(row.text(1)),
                            Timestamps.instant(row.integer(0)).atZone(zones.apply(row.text(2)))));
        }
        Function<String, Function<BigDecimal, String>> patterns =
                RowKernels.cachingLast(pattern -> DurationPattern.fits(pattern)
                        ? new DurationPattern(pattern)::print
                        : new NumberPattern(pattern)::print);
        return RowKernels.map(
                ColumnType.TEXT,
                arguments,
                rows,
                row -> patterns.apply(row.text(1))
                        .apply(
                                row.value(0) instanceof Double real
                                        ? new BigDecimal(ScalarValues.formatDouble(real))
                                        : BigDecimal.valueOf(row.integer(0))));
    }
}
