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

    /**
     * An entry's value.
     *
     * @throws tarn.api.error.TarnException {@code FORBIDDEN} if the name is that of a secret
     */
    Optional<String> find(String name);

    /** An entry's value, even if it is a secret. Use it only where a secret is expected and is never shown. */
    default Optional<String> findSecret(String name) {
        return find(name);
    }

    /** An entry as it may be shown, with the secrets in it masked. */
    default Optional<String> findMasked(String name) {
        return find(name);
    }

    void set(String name, String value);

    /** Every entry, as it may be {@linkplain #findMasked shown}. */
    Map<String, String> all();

    default String nodeName() {
        return find(NODE_NAME).orElseThrow();
    }
}
