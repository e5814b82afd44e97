package tarn.api.data;

/** The type of a column or an expression. */
public enum ColumnType {
    /** Held as 0 or 1. */
    BOOL("boolean"),
    INT("bigint"),
    FLOAT("float"),
    /** Held as UTC microseconds since 1970. */
    TIMESTAMP("timestamp without time zone"),
    /**
     * A column created from quoted numbers: stored and returned as text, but aggregated, ordered and compared as
     * numbers.
     */
    NUMERIC_TEXT("character varying"),
    TEXT("character varying");

    private final String sqlName;

    ColumnType(String sqlName) {
        this.sqlName = sqlName;
    }

    /** The name that {@code get columns} shows. */
    public String sqlName() {
        return sqlName;
    }

    public boolean numeric() {
        return this == INT || this == FLOAT || this == NUMERIC_TEXT;
    }

    public boolean text() {
        return this == TEXT || this == NUMERIC_TEXT;
    }

    /** The narrowest type that holds the values of both. */
    public ColumnType widen(ColumnType other) {
        if (this == other) {
            return this;
        }
        if (numeric() && other.numeric()) {
            return text() || other.text() ? NUMERIC_TEXT : FLOAT;
        }
        return TEXT;
    }
}
