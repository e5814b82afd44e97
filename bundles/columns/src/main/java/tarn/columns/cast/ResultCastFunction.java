package tarn.columns.cast;

import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.columns.vector.VectorOps;

/**
 * One trailing cast as a function of the value, the cast's argument and the value's zone. Its name begins with
 * {@code ::}. A value that is text must be a {@linkplain Variants variant}.
 */
public final class ResultCastFunction extends DeclaredFunction implements ScalarFunction {
    private final ColumnType result;
    private final BiFunction<String, ZoneId, UnaryOperator<Object>> compiler;

    private final boolean local;

    /** @param compiler makes the cast from its argument as typed, or throws {@link CastException} */
    public ResultCastFunction(
            String name, ColumnType result, BiFunction<String, ZoneId, UnaryOperator<Object>> compiler) {
        this(name, result, compiler, false);
    }

    private ResultCastFunction(
            String name, ColumnType result, BiFunction<String, ZoneId, UnaryOperator<Object>> compiler, boolean local) {
        super(
                FunctionHelp.INTERNAL,
                Signature.of(
                        "::" + name,
                        result,
                        Signature.ParameterType.ANY.named("value"),
                        Signature.ParameterType.TEXT.constant("argument"),
                        Signature.ParameterType.TEXT.constant("zone")));
        this.result = result;
        this.compiler = compiler;
        this.local = local;
    }

    /** A cast that gives variants, and that only this node knows. */
    public static ResultCastFunction local(String name, BiFunction<String, ZoneId, UnaryOperator<Object>> compiler) {
        return new ResultCastFunction(name, ColumnType.TEXT, compiler, true);
    }

    /** Whether an expression calls a cast that the sites need not have. */
    public static boolean isLocal(Expr expr) {
        return expr instanceof Expr.FunctionCall call
                && call.overload().function() instanceof ResultCastFunction cast
                && cast.local;
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        ColumnType type = arguments.get(0).type();
        ZoneId zone = ZoneId.of(VectorOps.text(arguments.get(2), 0));
        try {
            UnaryOperator<Object> cast = compiler.apply(VectorOps.text(arguments.get(1), 0), zone);
            return RowKernels.map(
                    result,
                    arguments.subList(0, 1),
                    rows,
                    row -> cast.apply(Variants.read(Objects.requireNonNull(row.value(0)), type, zone)));
        } catch (CastException failure) {
            throw failure.in(signature.name());
        }
    }
}
