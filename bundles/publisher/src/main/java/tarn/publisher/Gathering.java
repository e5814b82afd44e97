package tarn.publisher;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Delivery;
import tarn.kit.Thresholds;

/** The batches that streamed rows are still joining. A batch that is not here is sealed, as all are after a restart. */
final class Gathering {
    /** A batch is held in memory while it is sent. */
    private static final long LARGEST_BYTES = 512 << 10;

    /** A batch that is still growing. */
    record Open(long id, long sinceNanos, long bytes) {}

    private final Map<Delivery, Open> byStream = new HashMap<>();
    private final Set<Long> ids = new HashSet<>();
    private final Duration linger;

    /** @param linger how long rows that are to be written immediately wait for company */
    Gathering(Duration linger) {
        this.linger = linger;
    }

    @Nullable
    Open find(Delivery stream) {
        return byStream.get(stream);
    }

    /** Counts bytes into a stream's batch, and returns whether that has filled and sealed it. */
    boolean add(Delivery stream, long id, long bytes, Thresholds.Threshold threshold) {
        Open was = byStream.getOrDefault(stream, new Open(id, System.nanoTime(), 0));
        Open grown = new Open(id, was.sinceNanos(), was.bytes() + bytes);
        if (grown.bytes() >= (threshold.immediate() ? LARGEST_BYTES : Math.min(LARGEST_BYTES, threshold.bytes()))) {
            byStream.remove(stream);
            ids.remove(id);
            return true;
        }
        byStream.put(stream, grown);
        ids.add(id);
        return false;
    }

    boolean isOpen(long id) {
        return ids.contains(id);
    }

    int size() {
        return ids.size();
    }

    void sealDue(Thresholds thresholds) {
        long now = System.nanoTime();
        seal(stream -> {
            Thresholds.Threshold threshold = thresholds.of(stream.dbms(), stream.table());
            long nanos = TimeUnit.MICROSECONDS.toNanos(threshold.micros());
            long age = now - Objects.requireNonNull(byStream.get(stream)).sinceNanos();
            return age >= (threshold.immediate() ? Math.min(nanos, linger.toNanos()) : nanos);
        });
    }

    /** Returns how many it sealed. */
    int seal(Predicate<Delivery> which) {
        List<Delivery> streams = byStream.keySet().stream().filter(which).toList();
        streams.forEach(stream ->
                ids.remove(Objects.requireNonNull(byStream.remove(stream)).id()));
        return streams.size();
    }
}
