package tarn.query.functions.format;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;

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
import tarn.columns.time.StrftimeFormat;
import tarn.columns.time.Timestamps;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.MacroArguments;
import tarn.query.functions.support.ZoneArguments;

/** {@code strftime}, with its arguments in DuckDB's order or in SQLite's. */
public final class StrftimeFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {
    private static final int MAX_FORMAT_LENGTH = 1_000;

    public StrftimeFunction() {
        super(
                new FunctionHelp(
                        "Formats",
                        "A time as text, by the codes of `::datetime`. The format may also come first.",
                        "strftime(timestamp '2026-03-01 14:05', '%d/%m %H:%M')",
                        "01/03 14:05"),
                Signature.of(
                        "strftime", ColumnType.TEXT, ANY.named("time"), ANY.named("format"), QUERY_ZONE.named("zone")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        boolean formatFirst = arguments.get(1).type() == ColumnType.TIMESTAMP
                || (arguments.get(0) instanceof Expr.Literal literal
                        && literal.value() instanceof String text
                        && text.contains("%"));
        Expr time = MacroArguments.time(arguments.get(formatFirst ? 1 : 0), signature.name(), context);
        Expr format = Expressions.convert(arguments.get(formatFirst ? 0 : 1), ColumnType.TEXT);
        return callWith(signature, ZoneArguments.forPrinting(time, format, arguments.get(2)));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<String, StrftimeFormat> formats = RowKernels.cachingLast(StrftimeFunction::compile);
        Function<String, ZoneId> zones = RowKernels.cachingLast(ZoneArguments::resolve);
        return RowKernels.map(
                ColumnType.TEXT,
                arguments,
                rows,
                row -> formats.apply(row.text(1))
                        .format(Timestamps.instant(row.integer(0)).atZone(zones.apply(row.text(2)))));
    }

    private static StrftimeFormat compile(String format) {
        if (format.length() > MAX_FORMAT_LENGTH) {
            throw FunctionErrors.invalid("The format of strftime() may have at most 1,000 characters.");
        }
        return new StrftimeFormat(format);
    }
}
