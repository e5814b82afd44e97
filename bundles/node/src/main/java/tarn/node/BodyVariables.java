package tarn.node;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tarn.api.node.Variables;

/** The dictionary as one request sees it: its own {@code <name=value>} body wins over what others set meanwhile. */
record BodyVariables(Variables shared, String name, String value) implements Variables {
    @Override
    public Optional<String> find(String key) {
        return key.equals(name) ? Optional.of(value) : shared.find(key);
    }

    @Override
    public void set(String key, String other) {
        shared.set(key, other);
    }

    @Override
    public Map<String, String> all() {
        Map<String, String> all = new TreeMap<>(shared.all());
        all.put(name, value);
        return all;
    }
}
