package tarn.publisher;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import tarn.api.node.Launch;
import tarn.api.node.Settings;

/** Whether the publisher runs and how much it may spool, as the commands last said. */
final class RunState {
    private static final String KIND = "publisher";
    private static final String RUNNING = "running";
    private static final String CAPACITY = "spool_size";

    private final Settings settings;
    private final long usualCapacity;
    private volatile boolean running;
    private volatile Optional<Long> capacity;

    RunState(Launch launch, Settings settings) {
        this.settings = settings;
        this.usualCapacity = launch.number("publisher.spool.bytes", 1L << 30);
        Map<String, String> saved = settings.find(KIND, KIND).orElse(Map.of());
        running = saved.containsKey(RUNNING)
                ? Boolean.parseBoolean(saved.get(RUNNING))
                : launch.role().equals("publisher");
        capacity = Optional.ofNullable(saved.get(CAPACITY)).map(Long::valueOf);
    }

    boolean running() {
        return running;
    }

    long capacity() {
        return capacity.orElse(usualCapacity);
    }

    /** @param bytes empty to leave the capacity as it is */
    synchronized void set(boolean run, Optional<Long> bytes) {
        Optional<Long> kept = bytes.or(() -> capacity);
        Map<String, String> values = new HashMap<>(Map.of(RUNNING, Boolean.toString(run)));
        kept.ifPresent(size -> values.put(CAPACITY, size.toString()));
        settings.put(KIND, KIND, values);
        capacity = kept;
        running = run;
    }
}
