package tarn.intake.sql;

import tarn.api.decode.ValueKind;

/** One value of a row. */
record SqlLiteral(Origin origin, ValueKind kind, String text) {
    static final SqlLiteral NULL = of(ValueKind.NULL, "");
    static final SqlLiteral DEFAULT = new SqlLiteral(Origin.DEFAULT, ValueKind.NULL, "DEFAULT");
    static final SqlLiteral NOW = new SqlLiteral(Origin.NOW, ValueKind.NULL, "now()");
    static final SqlLiteral COMPUTED = new SqlLiteral(Origin.COMPUTED, ValueKind.NULL, "");

    enum Origin {
        WRITTEN,
        DEFAULT,
        NOW,
        /** An expression that only a database could work out. */
        COMPUTED
    }

    static SqlLiteral of(ValueKind kind, String text) {
        return new SqlLiteral(Origin.WRITTEN, kind, text);
    }

    boolean isText() {
        return kind == ValueKind.TEXT;
    }

    /** For a copy of a bad row. */
    String toSql() {
        if (kind == ValueKind.NULL) {
            return origin == Origin.WRITTEN ? "NULL" : text;
        }
        boolean bare = kind == ValueKind.UNTYPED
                ? text.matches("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]\\d+)?|true|false")
                : kind != ValueKind.TEXT;
        return bare ? text : "'" + text.replace("'", "''") + "'";
    }
}
