package tarn.api.node;

import java.util.Map;
import java.util.Optional;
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

    default Optional<Map<String, String>> find(String kind, String key) {
        return Optional.ofNullable(all(kind).get(key));
    }
}
