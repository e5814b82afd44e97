package tarn.node.dictionary;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tarn.api.node.Variables;
import tarn.kit.security.SecretGuard;

/**
 * The dictionary as one request sees it. The variable from the request's {@code <name=value>} body takes precedence, so
 * a concurrent request cannot change it.
 */
public record RequestBodyVariables(Variables shared, String name, String value) implements Variables {
    @Override
    public Optional<String> find(String key) {
        SecretGuard.refuseSecret(key);
        return key.equals(name) ? Optional.of(value) : shared.find(key);
    }

    @Override
    public Optional<String> findSecret(String key) {
        return key.equals(name) ? Optional.of(value) : shared.findSecret(key);
    }

    @Override
    public Optional<String> findMasked(String key) {
        return key.equals(name) ? Optional.of(maskedValue()) : shared.findMasked(key);
    }

    @Override
    public void set(String key, String newValue) {
        shared.set(key, newValue);
    }

    @Override
    public Map<String, String> all() {
        Map<String, String> all = new TreeMap<>(shared.all());
        all.put(name, maskedValue());
        return all;
    }

    private String maskedValue() {
        return SecretGuard.isSecret(name) ? SecretGuard.MASK : SecretGuard.mask(value);
    }
}
