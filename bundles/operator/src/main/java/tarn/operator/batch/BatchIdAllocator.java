package tarn.operator.batch;

import java.util.Map;
import tarn.api.node.Settings;

/**
 * Allocates batch ids that never repeat, even if a database is dropped, disconnected or kept in memory. Ids are
 * reserved on disk in ranges, so a crash skips the rest of a range.
 */
public final class BatchIdAllocator {
    private static final String SETTINGS_KIND = "operator";
    private static final String SETTINGS_KEY = "batch ids";
    private static final long RESERVATION_SIZE = 1_000;

    private final Settings settings;
    private long last;
    private long reserved;

    public BatchIdAllocator(Settings settings) {
        this.settings = settings;
        last = settings.find(SETTINGS_KIND, SETTINGS_KEY)
                .map(saved -> Long.parseLong(saved.get("reserved")))
                .orElse(0L);
        reserved = last;
    }

    public synchronized long next() {
        if (last >= reserved) {
            reserve(last + RESERVATION_SIZE);
        }
        return ++last;
    }

    public synchronized long last() {
        return last;
    }

    /** Skips the ids that a database already holds, as one from a backup may. */
    public synchronized void skipTo(long used) {
        last = Math.max(last, used);
    }

    /** Releases the rest of the reserved range, so that a clean restart leaves no gap. */
    public synchronized void releaseUnused() {
        if (reserved > last) {
            reserve(last);
        }
    }

    private void reserve(long upTo) {
        settings.put(SETTINGS_KIND, SETTINGS_KEY, Map.of("reserved", Long.toString(upTo)));
        reserved = upTo;
    }
}
