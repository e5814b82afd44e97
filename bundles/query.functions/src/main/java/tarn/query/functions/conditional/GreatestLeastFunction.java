package tarn.query.functions.conditional;

import static tarn.api.function.Signature.ParameterType.ANY;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.expression.Expressions;
import tarn.columns.function.ArgumentRow;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;
import tarn.query.functions.support.MacroArguments;

/** {@code greatest} and {@code least}. */
public final class GreatestLeastFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {

    public GreatestLeastFunction() {
        super(
                new FunctionHelp(
                        "Conditions",
                        "The greatest or least of the arguments that are not null.",
                        "greatest(2, null, 7)",
                        "7"),
                Signature.of("greatest", null, ANY.named("value")).repeatingLast(),
                Signature.of("least", null, ANY.named("value")).repeatingLast());
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        List<Expr> values = arguments.stream()
                .filter(argument -> !MacroArguments.isNull(argument))
                .toList();
        if (values.size() < 2) {
            return values.isEmpty() ? arguments.get(0) : values.get(0);
        }
        Set<ColumnType> types = values.stream().map(Expr::type).collect(Collectors.toSet());
        return callWith(
                signature,
                values.stream()
                        .map(value -> comparable(value, types, signature.name(), context))
                        .toList());
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        int sign = signature.name().equals("greatest") ? 1 : -1;
        ColumnType type = arguments.get(0).type();
        if (type.text()) {
            return RowKernels.mapWithNulls(type, arguments, rows, row -> bestText(row, sign));
        }
        Vector[] candidates = arguments.toArray(Vector[]::new);
        VectorBuilder results = new VectorBuilder(type, rows);
        for (int row = 0; row < rows; row++) {
            boolean found = false;
            long best = 0;
            for (Vector candidate : candidates) {
                long key = VectorOps.sortKey(candidate, row);
                if (!candidate.isNull(row) && (!found || Long.compare(key, best) == sign)) {
                    found = true;
                    best = key;
                }
            }
            if (found) {
                results.addSortKey(best);
            } else {
                results.addNull();
            }
        }
        return results.build();
    }

    /** As in a comparison, text that meets a number counts as the number that it spells. */
    private static Expr comparable(Expr value, Set<ColumnType> types, String function, MacroContext context) {
        if (types.size() == 1) {
            return value;
        }
        if (types.contains(ColumnType.TIMESTAMP)) {
            return MacroArguments.time(value, function, context);
        }
        if (types.stream().allMatch(ColumnType::text)) {
            return Expressions.convert(value, ColumnType.TEXT);
        }
        return value instanceof Expr.Literal
                ? context.call("cast_float", List.of(value))
                : Expressions.convert(value, ColumnType.FLOAT);
    }

    private static @Nullable String bestText(ArgumentRow row, int sign) {
        String best = null;
        for (int i = 0; i < row.size(); i++) {
            if (!row.isNull(i) && (best == null || Integer.signum(TextOrder.compare(row.text(i), best)) == sign)) {
                best = row.text(i);
            }
        }
        return best;
    }
}
