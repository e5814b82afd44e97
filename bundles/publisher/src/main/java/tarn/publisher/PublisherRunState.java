package tarn.publisher;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import tarn.api.node.Launch;
import tarn.api.node.Settings;

/** The saved settings of the publisher: whether it runs, and the capacity of its spool. */
final class PublisherRunState {
    private static final String SETTINGS_KIND = "publisher";
    private static final String RUNNING_KEY = "running";
    private static final String CAPACITY_KEY = "spool_size";

    private final Settings settings;
    private final long defaultCapacity;
    private volatile boolean running;
    private volatile Optional<Long> capacity;

    PublisherRunState(Launch launch, Settings settings) {
        this.settings = settings;
        this.defaultCapacity = launch.number("publisher.spool.bytes", 1L << 30);
        Map<String, String> saved = settings.find(SETTINGS_KIND, SETTINGS_KIND).orElse(Map.of());
        running = saved.containsKey(RUNNING_KEY)
                ? Boolean.parseBoolean(saved.get(RUNNING_KEY))
                : launch.role().equals("publisher");
        capacity = Optional.ofNullable(saved.get(CAPACITY_KEY)).map(Long::valueOf);
    }

    boolean isRunning() {
        return running;
    }

    long capacity() {
        return capacity.orElse(defaultCapacity);
    }

    /** @param bytes empty to leave the capacity as it is */
    synchronized void set(boolean run, Optional<Long> bytes) {
        Optional<Long> newCapacity = bytes.or(() -> capacity);
        Map<String, String> values = new HashMap<>(Map.of(RUNNING_KEY, Boolean.toString(run)));
        newCapacity.ifPresent(size -> values.put(CAPACITY_KEY, size.toString()));
        settings.put(SETTINGS_KIND, SETTINGS_KIND, values);
        capacity = newCapacity;
        running = run;
    }
}
