package tarn.kit.concurrent;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Remembers what can be worked out again. When full it forgets everything, which spares its readers any bookkeeping. */
public final class BoundedCache<K, V> {
    private final int capacity;
    private final Map<K, V> values = new ConcurrentHashMap<>();

    public BoundedCache(int capacity) {
        this.capacity = capacity;
    }

    public @Nullable V get(K key) {
        return values.get(key);
    }

    public void put(K key, V value) {
        if (values.size() >= capacity) {
            values.clear();
        }
        values.put(key, value);
    }
}
