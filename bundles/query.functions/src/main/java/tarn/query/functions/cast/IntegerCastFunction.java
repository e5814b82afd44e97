package tarn.query.functions.cast;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.function.NumberKernels;
import tarn.columns.function.RowKernels;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/**
 * A float is rounded, a half to the even integer. Text must spell an integer, unless its column holds quoted numbers.
 */
public final class IntegerCastFunction extends CastFunction {
    public IntegerCastFunction() {
        super("int", ColumnType.INT, "a 64-bit integer", ANY.named("value"));
    }

    @Override
    boolean convertsPlainly(ColumnType source) {
        return source == ColumnType.BOOL;
    }

    @Override
    Vector convert(List<Vector> arguments, int rows) {
        Vector values = arguments.get(0);
        if (values.type() == ColumnType.TEXT) {
            return RowKernels.map(
                    ColumnType.INT,
                    arguments,
                    rows,
                    row -> ScalarValues.parseNumber(row.text(0))
                            .filter(Long.class::isInstance)
                            .orElse(null));
        }
        Vector rounded = NumberKernels.mapDoubles(VectorOps.convert(values, rows, ColumnType.FLOAT), rows, Math::rint);
        return VectorOps.convert(rounded, rows, ColumnType.INT);
    }

    /** In PostgreSQL a constant such as 2.5 is a decimal, whose half goes away from zero. */
    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        boolean isDecimal = arguments.get(0) instanceof Expr.Literal literal && literal.value() instanceof Double;
        return super.expand(signature, isDecimal ? List.of(context.operator(Op.ROUND, arguments)) : arguments, context);
    }
}
