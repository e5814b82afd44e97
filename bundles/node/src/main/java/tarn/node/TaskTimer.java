package tarn.node;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Settings;
import tarn.api.wiring.Switchboard;

/** Knows when each task is due, by the monotonic clock. The wall clock serves only to bridge a restart. */
final class TaskTimer {
    private static final String LAST_RUNS = "node.task.run";
    /** A task with a shorter period just runs again after a restart, which spares the disk a write for each run. */
    private static final Duration REMEMBERED_FROM = Duration.ofMinutes(1);
    /** A clock that shows an earlier time was never set, and starts from the same time at each boot. */
    private static final Instant CLOCK_SET_SINCE = Instant.parse("2020-01-01T00:00:00Z");

    private final Settings settings;
    /** By task name, in {@link System#nanoTime}. Kept across updates. */
    private final Map<String, Long> dueAt;

    TaskTimer(Settings settings, Switchboard switchboard) {
        this.settings = settings;
        this.dueAt = switchboard.retain("node.task.due", ConcurrentHashMap::new);
    }

    /** Zero or less once the task is due. */
    Duration untilDue(Task task) {
        return Duration.ofNanos(dueAt.computeIfAbsent(task.name(), name -> dueAfterStart(task)) - System.nanoTime());
    }

    /** @param began in {@link System#nanoTime} */
    void noteRun(Task task, long began) {
        dueAt.put(task.name(), began + task.period().toNanos());
        if (task.period().compareTo(REMEMBERED_FROM) >= 0) {
            Instant time = Instant.now().minusNanos(System.nanoTime() - began);
            settings.put(LAST_RUNS, task.name(), Map.of("time", time.toString()));
        }
    }

    void forget(String name) {
        settings.remove(LAST_RUNS, name);
        dueAt.remove(name);
    }

    /** Where the clock cannot tell how long ago the last run was, the task runs now rather than late. */
    private long dueAfterStart(Task task) {
        Optional<Instant> lastRun = settings.find(LAST_RUNS, task.name())
                .map(saved -> saved.get("time"))
                .map(Instant::parse);
        Instant now = Instant.now();
        long nanos = System.nanoTime();
        return nanos
                + lastRun.filter(last -> last.isAfter(CLOCK_SET_SINCE) && !last.isAfter(now))
                        .map(last -> Duration.between(now, last.plus(task.period())))
                        .filter(left -> !left.isNegative())
                        .orElse(Duration.ZERO)
                        .toNanos();
    }
}
