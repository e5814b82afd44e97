package tarn.api.ledger;

import java.util.Map;
import java.util.Objects;

/**
 * An entry of the ledger, which users write as {@code {"type": {…fields…}}}.
 *
 * @param fields plain JSON values: maps, lists, strings, numbers, booleans and nulls
 */
public record Policy(String type, Map<String, Object> fields) {
    /** A field as text; empty if it is missing. */
    public String text(String field) {
        return Objects.toString(fields.get(field), "");
    }

    public String id() {
        return text("id");
    }
}
