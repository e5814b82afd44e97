package tarn.operator.batch;

import java.util.Map;
import tarn.api.node.Settings;

/**
 * Hands out batch ids that never repeat, whatever is dropped, disconnected or kept in memory. They are reserved on disk a
 * run at a time, so a crash skips the rest of its run.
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

    /** Gives back what is left of the run, so that a clean restart leaves no gap. */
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
