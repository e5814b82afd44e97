package tarn.api.function;

import java.util.Objects;
import tarn.api.data.ColumnType;

/** A function, with the one of its signatures that a call uses. */
public record Overload(SqlFunction function, Signature signature) {
    public ColumnType resultType(ColumnType firstArgument) {
        return Objects.requireNonNullElse(signature.result(), firstArgument);
    }

    @Override
    public String toString() {
        return signature.id();
    }
}
