package tarn.api.node;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** Small records that survive restarts and updates. A change is on disk, with mode 0600, when its call returns. */
@ProviderType
@ProvidedBy("tarn.node")
public interface Settings {
    /** The kind whose record {@code own} says who this node is. The ledger writes it before other bundles start. */
    String IDENTITY = "member";

    String COPY_ID = "copy";

    /** The records of one kind by key, oldest first. */
    Map<String, Map<String, String>> all(String kind);

    void put(String kind, String key, Map<String, String> values);

    void remove(String kind, String key);

    /** Saves every record as the settings of a node with another home. */
    void copyTo(Path home);

    /**
     * Empty in an original home, and a different random text in each copy. Save it with any id by which others know
     * this node, such as a broker session, and make a new id when the saved text differs.
     */
    default String copyId() {
        return find(IDENTITY, "own").map(own -> own.get(COPY_ID)).orElse("");
    }

    default Optional<Map<String, String>> find(String kind, String key) {
        return Optional.ofNullable(all(kind).get(key));
    }
}
