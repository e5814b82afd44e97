package tarn.kit.testing;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Variables;

/** A dictionary in memory. */
public final class FakeVariables implements Variables {
    private final Map<String, String> values = new ConcurrentHashMap<>(Map.of(NODE_NAME, "test"));

    @Override
    public Optional<String> find(String name) {
        return Optional.ofNullable(values.get(name));
    }

    @Override
    public void set(String name, String value) {
        values.put(name, value);
    }

    @Override
    public Map<String, String> all() {
        return Map.copyOf(values);
    }
}
