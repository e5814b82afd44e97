package tarn.databases.retention;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import tarn.api.node.Settings;

/**
 * The time that each retention rule goes by. It follows the wall clock, but at most twice as fast as the monotonic one
 * and never backward, so a wrong clock cannot expire everything. It is saved, and stands still while the node is down.
 */
final class RetentionClock {
    private static final String KIND = "retention";
    private static final String KEY = "clocks";
    private static final int TOP_SPEED = 2;

    private final Settings settings;
    private final LongSupplier wallMicros;
    private final LongSupplier monotonicNanos;
    private final Map<String, RuleTime> times = new TreeMap<>();
    private long tickedNanos;
    private long savedNanos;
    private boolean rulesChanged;

    /** @param stamp of the setting. Setting a rule again starts its time anew. */
    private record RuleTime(String stamp, long micros) {}

    RetentionClock(Settings settings, LongSupplier wallMicros, LongSupplier monotonicNanos) {
        this.settings = settings;
        this.wallMicros = wallMicros;
        this.monotonicNanos = monotonicNanos;
        tickedNanos = monotonicNanos.getAsLong();
        savedNanos = tickedNanos;
        settings.find(KIND, KEY).orElse(Map.of()).forEach((table, saved) -> {
            String[] words = saved.split(" ", -1);
            times.put(table, new RuleTime(words[0], Long.parseLong(words[1])));
        });
    }

    /** Advances every rule's time. */
    synchronized void tick() {
        long nanos = monotonicNanos.getAsLong();
        long allowed = (nanos - tickedNanos) / 1_000 * TOP_SPEED;
        long wall = wallMicros.getAsLong();
        tickedNanos = nanos;
        times.replaceAll((table, time) ->
                new RuleTime(time.stamp(), Math.max(time.micros(), Math.min(wall, time.micros() + allowed))));
    }

    synchronized boolean knows(String table, String stamp) {
        RuleTime time = times.get(table);
        return time != null && time.stamp().equals(stamp);
    }

    /** Starts a rule's time at the wall clock, or at an earlier time. */
    synchronized void start(String table, String stamp, long latestMicros) {
        times.put(table, new RuleTime(stamp, Math.min(latestMicros, wallMicros.getAsLong())));
        rulesChanged = true;
    }

    /** A known rule's time. It is never past the wall clock, which may have been set back since. */
    synchronized long now(String table) {
        return Math.min(Objects.requireNonNull(times.get(table)).micros(), wallMicros.getAsLong());
    }

    /** How far a rule's time is behind the wall clock. */
    synchronized Duration lag(String table) {
        return times.containsKey(table)
                ? Duration.of(wallMicros.getAsLong() - now(table), ChronoUnit.MICROS)
                : Duration.ZERO;
    }

    synchronized void forget(Predicate<String> tables) {
        rulesChanged |= times.keySet().removeIf(tables);
    }

    /** Saves the times if a rule has come or gone, or if the last save is at least this old. */
    synchronized void saveIfOlder(Duration age) {
        long nanos = monotonicNanos.getAsLong();
        if (!rulesChanged && nanos - savedNanos < age.toNanos()) {
            return;
        }
        if (times.isEmpty()) {
            settings.remove(KIND, KEY);
        } else {
            Map<String, String> saved = new TreeMap<>();
            times.forEach((table, time) -> saved.put(table, time.stamp() + " " + time.micros()));
            settings.put(KIND, KEY, saved);
        }
        savedNanos = nanos;
        rulesChanged = false;
    }
}
