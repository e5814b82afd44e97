package tarn.kit.testing;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import tarn.api.node.Settings;

/** Settings in memory. */
public final class FakeSettings implements Settings {
    private final Map<String, Map<String, Map<String, String>>> kinds = new HashMap<>();

    @Override
    public synchronized Map<String, Map<String, String>> all(String kind) {
        return new LinkedHashMap<>(kinds.getOrDefault(kind, Map.of()));
    }

    @Override
    public synchronized void put(String kind, String key, Map<String, String> values) {
        kinds.computeIfAbsent(kind, missing -> new LinkedHashMap<>()).put(key, new LinkedHashMap<>(values));
    }

    @Override
    public synchronized void remove(String kind, String key) {
        kinds.getOrDefault(kind, new HashMap<>()).remove(key);
    }

    @Override
    public void copyTo(Path home) {
        throw new UnsupportedOperationException("Settings in memory have no file to copy");
    }
}
