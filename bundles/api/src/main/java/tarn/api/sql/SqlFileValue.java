package tarn.api.sql;

import tarn.api.decode.ValueKind;

/** One value of a row of a SQL file. It stays text, since its column decides what it becomes. */
public record SqlFileValue(ValueOrigin origin, ValueKind kind, String text) {
    public static final SqlFileValue NULL = of(ValueKind.NULL, "");
    public static final SqlFileValue DEFAULT = new SqlFileValue(ValueOrigin.DEFAULT, ValueKind.NULL, "DEFAULT");
    public static final SqlFileValue NOW = new SqlFileValue(ValueOrigin.NOW, ValueKind.NULL, "now()");

    /** Where a value comes from. */
    public enum ValueOrigin {
        WRITTEN,
        DEFAULT,
        NOW,
        /** An expression that cannot be worked out. The text says why. */
        FAILED
    }

    public static SqlFileValue of(ValueKind kind, String text) {
        return new SqlFileValue(ValueOrigin.WRITTEN, kind, text);
    }

    public static SqlFileValue failed(String reason) {
        return new SqlFileValue(ValueOrigin.FAILED, ValueKind.NULL, reason);
    }
}
