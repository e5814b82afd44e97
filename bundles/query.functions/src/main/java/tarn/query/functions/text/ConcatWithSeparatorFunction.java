package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import java.util.StringJoiner;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code concat_ws}. */
public final class ConcatWithSeparatorFunction extends DeclaredFunction implements ScalarFunction {

    public ConcatWithSeparatorFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Joins the values that are not null, with a separator between them.",
                        "concat_ws('/', 'plant', null, 2)",
                        "plant/2"),
                Signature.of("concat_ws", ColumnType.TEXT, TEXT.named("separator"), TEXT.named("value"))
                        .repeatingLast());
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.mapWithNulls(ColumnType.TEXT, arguments, rows, row -> {
            if (row.isNull(0)) {
                return null;
            }
            StringJoiner joined = new StringJoiner(row.text(0));
            for (int i = 1; i < row.size(); i++) {
                if (!row.isNull(i)) {
                    RowKernels.checkLength(joined.add(row.text(i)).length(), "concat");
                }
            }
            return joined.toString();
        });
    }
}
