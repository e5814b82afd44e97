package tarn.operator;

import java.util.Map;
import tarn.api.node.Settings;

/**
 * Hands out batch ids that never repeat, whatever is dropped, disconnected or kept in memory. They are reserved on disk a
 * run at a time, so a crash skips the rest of its run.
 */
final class BatchIds {
    private static final String KIND = "operator";
    private static final String KEY = "batch ids";
    private static final long RUN = 1_000;

    private final Settings settings;
    private long last;
    private long reserved;

    BatchIds(Settings settings) {
        this.settings = settings;
        last = settings.find(KIND, KEY)
                .map(saved -> Long.parseLong(saved.get("reserved")))
                .orElse(0L);
        reserved = last;
    }

    synchronized long next() {
        if (last >= reserved) {
            reserve(last + RUN);
        }
        return ++last;
    }

    synchronized long last() {
        return last;
    }

    /** Skips the ids that a database already holds, as one from a backup may. */
    synchronized void skipTo(long used) {
        last = Math.max(last, used);
    }

    /** Gives back what is left of the run, so that a clean restart leaves no gap. */
    synchronized void release() {
        if (reserved > last) {
            reserve(last);
        }
    }

    private void reserve(long upTo) {
        settings.put(KIND, KEY, Map.of("reserved", Long.toString(upTo)));
        reserved = upTo;
    }
}
