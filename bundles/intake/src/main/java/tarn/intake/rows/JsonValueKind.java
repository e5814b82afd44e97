package tarn.intake.rows;

import com.fasterxml.jackson.core.JsonToken;

/** The JSON type of a value. Values are passed as a kind and their characters, to avoid an object for each. */
public enum JsonValueKind {
    NULL,
    BOOL,
    INTEGER,
    DECIMAL,
    TEXT,
    /** An array or an object, as JSON text. */
    JSON;

    public static JsonValueKind of(JsonToken token) {
        return switch (token) {
            case VALUE_STRING -> TEXT;
            case VALUE_NUMBER_INT -> INTEGER;
            case VALUE_NUMBER_FLOAT -> DECIMAL;
            case VALUE_TRUE, VALUE_FALSE -> BOOL;
            case VALUE_NULL -> NULL;
            default -> JSON;
        };
    }

    public boolean isNumber() {
        return this == INTEGER || this == DECIMAL;
    }
}
