package tarn.query.functions.json;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import java.util.function.Function;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code json_array_length}. */
public final class JsonArrayLengthFunction extends DeclaredFunction implements ScalarFunction {

    public JsonArrayLengthFunction() {
        super(
                new FunctionHelp(
                        "JSON",
                        "The number of elements of an array, or of the array at a path; null for anything else.",
                        "json_array_length('[4, [7, 8]]')",
                        "2"),
                Signature.of("json_array_length", ColumnType.INT, TEXT.named("json")),
                Signature.of("json_array_length", ColumnType.INT, TEXT.named("json"), TEXT.named("path")),
                Signature.of("jsonb_array_length", ColumnType.INT, TEXT.named("json")),
                Signature.of("cardinality", ColumnType.INT, TEXT.named("json")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<String, List<String>> paths = RowKernels.cachingLast(JsonPathParser::parse);
        return RowKernels.map(
                ColumnType.INT,
                arguments,
                rows,
                row -> JsonValue.find(row.text(0), paths.apply(row.textOr(1, "$")))
                        .map(JsonValue::arrayLength)
                        .orElse(null));
    }
}
