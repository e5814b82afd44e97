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

/** {@code json_extract} and {@code json_value}. */
public final class JsonExtractFunction extends DeclaredFunction implements ScalarFunction {

    public JsonExtractFunction() {
        super(
                new FunctionHelp(
                        "JSON",
                        "The value at a path, as plain text. For an array or an object, json_value gives null and json_extract gives its JSON.",
                        "json_extract('{\"axes\": [4, 7]}', '$.axes[0]')",
                        "4"),
                Signature.of("json_extract", ColumnType.TEXT, TEXT.named("json"), TEXT.named("path")),
                Signature.of("json_value", ColumnType.TEXT, TEXT.named("json"), TEXT.named("path")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        boolean scalarsOnly = signature.name().equals("json_value");
        Function<String, List<String>> paths = RowKernels.cachingLast(JsonPathParser::parse);
        return RowKernels.map(
                ColumnType.TEXT,
                arguments,
                rows,
                row -> JsonValue.find(row.text(0), paths.apply(row.text(1)))
                        .filter(value -> !scalarsOnly || value.token().isScalarValue())
                        .map(JsonValue::text)
                        .orElse(null));
    }
}
