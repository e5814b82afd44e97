package tarn.api.node;

import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The node's dictionary: {@code name = value} sets an entry and {@code !name} reads it. */
@ProviderType
@ProvidedBy("tarn.node")
public interface Variables {
    /** The key of the node's name, which is always set. */
    String NODE_NAME = "node_name";

    Optional<String> find(String name);

    void set(String name, String value);

    Map<String, String> all();

    default String nodeName() {
        return find(NODE_NAME).orElseThrow();
    }
}
