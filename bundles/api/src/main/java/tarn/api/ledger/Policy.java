package tarn.api.ledger;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tarn.api.net.Address;

/**
 * An entry of the ledger, which users write as {@code {"type": {…fields…}}}.
 *
 * @param fields plain JSON values: maps, lists, strings, numbers, booleans and nulls
 */
public record Policy(String type, Map<String, Object> fields) {
    /** The types that describe a node. */
    public static final List<String> NODE_TYPES = List.of("master", "operator", "query", "publisher");
    /** A field as text; empty if it is missing. */
    public String text(String field) {
        return Objects.toString(fields.get(field), "");
    }

    /** Where peers reach the node that this policy describes; empty if it describes none. */
    public Optional<Address> address() {
        String port = text("port");
        return NODE_TYPES.contains(type) && !text("ip").isEmpty() && port.matches("\\d{1,5}")
                ? Optional.of(new Address(text("ip"), Integer.parseInt(port)))
                : Optional.empty();
    }

    public String id() {
        return text("id");
    }
}
