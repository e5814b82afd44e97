package tarn.query.functions.json;

import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;

/** {@code json_typeof}. */
public final class JsonTypeFunction extends DeclaredFunction implements ScalarFunction {
    public JsonTypeFunction() {
        super(
                new FunctionHelp(
                        "JSON",
                        "The kind of a JSON value: object, array, string, number, boolean or null.",
                        "json_typeof('[4, 7]')",
                        "array"),
                Signature.of("json_typeof", ColumnType.TEXT, TEXT.named("json")),
                Signature.of("jsonb_typeof", ColumnType.TEXT, TEXT.named("json")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        return RowKernels.map(
                ColumnType.TEXT,
                arguments,
                rows,
                row -> JsonValue.find(row.text(0), List.of())
                        .map(JsonTypeFunction::kindOf)
                        .orElse(null));
    }

    private static String kindOf(JsonValue value) {
        return switch (value.token()) {
            case START_OBJECT -> "object";
            case START_ARRAY -> "array";
            case VALUE_STRING -> "string";
            case VALUE_TRUE, VALUE_FALSE -> "boolean";
            case VALUE_NULL -> "null";
            default -> "number";
        };
    }
}
