package tarn.intake.sql;

import tarn.api.decode.ValueKind;

/** One value of a row. */
record SqlLiteral(LiteralSource origin, ValueKind kind, String text) {
    static final SqlLiteral NULL = of(ValueKind.NULL, "");
    static final SqlLiteral DEFAULT = new SqlLiteral(LiteralSource.DEFAULT, ValueKind.NULL, "DEFAULT");
    static final SqlLiteral NOW = new SqlLiteral(LiteralSource.NOW, ValueKind.NULL, "now()");
    static final SqlLiteral COMPUTED = new SqlLiteral(LiteralSource.COMPUTED, ValueKind.NULL, "");

    enum LiteralSource {
        WRITTEN,
        DEFAULT,
        NOW,
        /** An expression that only a database could work out. */
        COMPUTED
    }

    static SqlLiteral of(ValueKind kind, String text) {
        return new SqlLiteral(LiteralSource.WRITTEN, kind, text);
    }

    boolean isText() {
        return kind == ValueKind.TEXT;
    }

    /** For a copy of a bad row. */
    String toSql() {
        if (kind == ValueKind.NULL) {
            return origin == LiteralSource.WRITTEN ? "NULL" : text;
        }
        boolean bare = kind == ValueKind.UNTYPED
                ? text.matches("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][-+]\\d+)?|true|false")
                : kind != ValueKind.TEXT;
        return bare ? text : "'" + text.replace("'", "''") + "'";
    }
}
