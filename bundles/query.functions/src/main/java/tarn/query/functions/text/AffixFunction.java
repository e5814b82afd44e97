package tarn.query.functions.text;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code starts_with} and {@code ends_with}. */
public final class AffixFunction extends DeclaredFunction implements ScalarFunction {

    public AffixFunction() {
        super(
                new FunctionHelp(
                        "Text",
                        "Whether text starts or ends with a part. Unlike LIKE, case counts.",
                        "starts_with('pump-07', 'pump')",
                        "true"),
                Signature.of("starts_with", ColumnType.BOOL, TEXT.named("text"), TEXT.named("part")),
                Signature.of("ends_with", ColumnType.BOOL, TEXT.named("text"), TEXT.named("part")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(
                ColumnType.BOOL,
                arguments,
                rows,
                row -> signature.name().equals("starts_with")
                        ? row.text(0).startsWith(row.text(1))
                        : row.text(0).endsWith(row.text(1)));
    }
}
