package tarn.publisher.spool;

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
import tarn.api.load.IngestRequest;
import tarn.kit.load.BufferThresholds;
import tarn.kit.load.BufferThresholds.BufferThreshold;

/** The batches that streamed rows are still joining. A batch that is not here is sealed, as all are after a restart. */
public final class OpenSpoolBatches {
    /** Limited because a batch is held in memory while it is sent. */
    private static final long MAX_BATCH_BYTES = 512 << 10;

    /** A batch that is still growing. */
    record OpenSpoolBatch(long id, long sinceNanos, long bytes) {}

    private final Map<IngestRequest, OpenSpoolBatch> byStream = new HashMap<>();
    private final Set<Long> ids = new HashSet<>();
    private final Duration linger;

    /** @param linger how long a batch of a {@code write_immediate} table stays open for more rows */
    OpenSpoolBatches(Duration linger) {
        this.linger = linger;
    }

    @Nullable
    OpenSpoolBatch find(IngestRequest stream) {
        return byStream.get(stream);
    }

    /** Adds bytes to a stream's batch, and returns whether that filled and sealed it. */
    boolean add(IngestRequest stream, long id, long bytes, BufferThreshold threshold) {
        OpenSpoolBatch before = byStream.getOrDefault(stream, new OpenSpoolBatch(id, System.nanoTime(), 0));
        OpenSpoolBatch grown = new OpenSpoolBatch(id, before.sinceNanos(), before.bytes() + bytes);
        if (grown.bytes() >= (threshold.immediate() ? MAX_BATCH_BYTES : Math.min(MAX_BATCH_BYTES, threshold.bytes()))) {
            byStream.remove(stream);
            ids.remove(id);
            return true;
        }
        byStream.put(stream, grown);
        ids.add(id);
        return false;
    }

    public boolean isOpen(long id) {
        return ids.contains(id);
    }

    public int size() {
        return ids.size();
    }

    public void sealDue(BufferThresholds thresholds) {
        long now = System.nanoTime();
        seal(stream -> {
            BufferThreshold threshold = thresholds.of(stream.dbms(), stream.table());
            long nanos = TimeUnit.MICROSECONDS.toNanos(threshold.micros());
            long age = now - Objects.requireNonNull(byStream.get(stream)).sinceNanos();
            return age >= (threshold.immediate() ? Math.min(nanos, linger.toNanos()) : nanos);
        });
    }

    /** Returns how many it sealed. */
    public int seal(Predicate<IngestRequest> filter) {
        List<IngestRequest> streams = byStream.keySet().stream().filter(filter).toList();
        streams.forEach(stream ->
                ids.remove(Objects.requireNonNull(byStream.remove(stream)).id()));
        return streams.size();
    }
}
