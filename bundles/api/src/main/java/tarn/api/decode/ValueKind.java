package tarn.api.decode;

/** What a value was written as. Values travel as a kind and their characters, so that none becomes an object. */
public enum ValueKind {
    NULL,
    /** Spelled {@code true} or {@code false}. */
    BOOL,
    /** An optional sign and digits. */
    INTEGER,
    /** Any other number, or a spelling of NaN or infinity. It makes a float column even if it has no fraction. */
    DECIMAL,
    /** A string. */
    TEXT,
    /** An array or an object, as JSON text. */
    JSON,
    /**
     * A cell of a format without types, such as CSV. It is a number or a boolean if it spells one, and null if empty.
     */
    UNTYPED;

    public boolean isNumber() {
        return this == INTEGER || this == DECIMAL;
    }
}
