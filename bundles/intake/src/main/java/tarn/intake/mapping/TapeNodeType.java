package tarn.intake.mapping;

import com.fasterxml.jackson.core.JsonToken;
import java.util.Arrays;
import tarn.api.decode.ValueKind;
import tarn.intake.json.JsonValueKinds;

/** What a node of a {@link MessageTape} holds. */
enum TapeNodeType {
    OBJECT(ValueKind.JSON),
    ARRAY(ValueKind.JSON),
    NULL(ValueKind.NULL),
    BOOL(ValueKind.BOOL),
    INTEGER(ValueKind.INTEGER),
    DECIMAL(ValueKind.DECIMAL),
    TEXT(ValueKind.TEXT),
    JSON_TEXT(ValueKind.JSON),
    UNTYPED(ValueKind.UNTYPED),
    TIME(ValueKind.TEXT),
    ARRIVAL_TIME(ValueKind.TEXT);

    /** By a token's ordinal, since every value of every message is looked up. */
    private static final TapeNodeType[] BY_TOKEN =
            Arrays.stream(JsonToken.values()).map(TapeNodeType::classify).toArray(TapeNodeType[]::new);

    private final ValueKind kind;

    TapeNodeType(ValueKind kind) {
        this.kind = kind;
    }

    static TapeNodeType of(JsonToken token) {
        return BY_TOKEN[token.ordinal()];
    }

    private static TapeNodeType classify(JsonToken token) {
        if (token.isStructStart()) {
            return token == JsonToken.START_OBJECT ? OBJECT : ARRAY;
        }
        return of(JsonValueKinds.of(token));
    }

    static TapeNodeType of(ValueKind kind) {
        return switch (kind) {
            case NULL -> NULL;
            case BOOL -> BOOL;
            case INTEGER -> INTEGER;
            case DECIMAL -> DECIMAL;
            case TEXT -> TEXT;
            case JSON -> JSON_TEXT;
            case UNTYPED -> UNTYPED;
        };
    }

    ValueKind kind() {
        return kind;
    }

    boolean isTime() {
        return this == TIME || this == ARRIVAL_TIME;
    }
}
