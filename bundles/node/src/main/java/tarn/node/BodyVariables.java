package tarn.node;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tarn.api.node.Variables;
import tarn.kit.Passwords;

/** The dictionary as one request sees it: its own {@code <name=value>} body wins over what others set meanwhile. */
record BodyVariables(Variables shared, String name, String value) implements Variables {
    @Override
    public Optional<String> find(String key) {
        Passwords.refuseSecret(key);
        return key.equals(name) ? Optional.of(value) : shared.find(key);
    }

    @Override
    public Optional<String> secret(String key) {
        return key.equals(name) ? Optional.of(value) : shared.secret(key);
    }

    @Override
    public Optional<String> shown(String key) {
        return key.equals(name) ? Optional.of(shownValue()) : shared.shown(key);
    }

    @Override
    public void set(String key, String other) {
        shared.set(key, other);
    }

    @Override
    public Map<String, String> all() {
        Map<String, String> all = new TreeMap<>(shared.all());
        all.put(name, shownValue());
        return all;
    }

    private String shownValue() {
        return Passwords.isSecret(name) ? Passwords.MASK : Passwords.mask(value);
    }
}
