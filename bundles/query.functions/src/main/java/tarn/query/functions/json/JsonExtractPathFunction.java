package tarn.query.functions.json;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code json_extract_path} and {@code json_extract_path_text}. */
public final class JsonExtractPathFunction extends DeclaredFunction implements ScalarFunction {

    public JsonExtractPathFunction() {
        super(
                new FunctionHelp(
                        "JSON",
                        "The value at some keys and indexes, as JSON or as plain text. Also written `json -> key` and `json ->> key`. A single key that starts with `$.` or `$[` is a path.",
                        "'{\"axes\": [4, 7]}' -> 'axes' ->> 1",
                        "7"),
                Stream.of(
                                "json_extract_path",
                                "json_extract_path_text",
                                "jsonb_extract_path",
                                "jsonb_extract_path_text")
                        .map(name -> Signature.of(name, ColumnType.TEXT, TEXT.named("json"), TEXT.named("key"))
                                .repeatingLast())
                        .toArray(Signature[]::new));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        Function<JsonValue, @Nullable String> form =
                signature.name().endsWith("_text") ? JsonValue::text : JsonValue::json;
        Function<String, List<String>> paths = RowKernels.cachingLast(JsonPathParser::parse);
        return RowKernels.map(ColumnType.TEXT, arguments, rows, row -> {
            boolean isPath = row.size() == 2
                    && (row.text(1).startsWith("$.") || row.text(1).startsWith("$["));
            List<String> steps = isPath
                    ? paths.apply(row.text(1))
                    : IntStream.range(1, row.size()).mapToObj(row::text).toList();
            return JsonValue.find(row.text(0), steps).map(form).orElse(null);
        });
    }
}
