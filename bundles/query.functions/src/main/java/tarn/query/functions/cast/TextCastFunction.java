package tarn.query.functions.cast;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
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
import tarn.columns.vector.VectorOps;
import tarn.query.functions.support.MacroArguments;

/** A value as the query prints it, so a time is in the query's zone. */
public final class TextCastFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {

    public TextCastFunction() {
        super(
                FunctionHelp.INTERNAL,
                Signature.of("cast_text", ColumnType.TEXT, ANY.named("value"), QUERY_ZONE.named("zone")),
                Signature.of("try_cast_text", ColumnType.TEXT, ANY.named("value"), QUERY_ZONE.named("zone")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        boolean needsZone = arguments.get(0).type() == ColumnType.TIMESTAMP
                && !MacroArguments.queryZone(arguments).equals(ZoneOffset.UTC);
        return needsZone ? callWith(signature, arguments) : Expressions.convert(arguments.get(0), ColumnType.TEXT);
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Timestamps times = new Timestamps(ZoneId.of(VectorOps.text(arguments.get(1), 0)));
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> times.format(row.integer(0)));
    }
}
