package tarn.api.node;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** Small records that survive restarts and updates. A change is on disk, with mode 0600, when its call returns. */
@ProviderType
@ProvidedBy("tarn.node")
public interface Settings {
    /** The records of one kind by key, oldest first. */
    Map<String, Map<String, String>> all(String kind);

    void put(String kind, String key, Map<String, String> values);

    void remove(String kind, String key);

    /** Saves every record but those of some kinds, as the settings of a node with another home. */
    void copyTo(Path home, Set<String> omittedKinds);

    default Optional<Map<String, String>> find(String kind, String key) {
        return Optional.ofNullable(all(kind).get(key));
    }
}
