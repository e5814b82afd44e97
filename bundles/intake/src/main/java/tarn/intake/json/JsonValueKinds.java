package tarn.intake.json;

import com.fasterxml.jackson.core.JsonToken;
import tarn.api.decode.ValueKind;

/** The kinds of value that JSON's tokens begin. */
public final class JsonValueKinds {
    private JsonValueKinds() {}

    public static ValueKind of(JsonToken token) {
        return switch (token) {
            case VALUE_STRING -> ValueKind.TEXT;
            case VALUE_NUMBER_INT -> ValueKind.INTEGER;
            case VALUE_NUMBER_FLOAT -> ValueKind.DECIMAL;
            case VALUE_TRUE, VALUE_FALSE -> ValueKind.BOOL;
            case VALUE_NULL -> ValueKind.NULL;
            default -> ValueKind.JSON;
        };
    }
}
