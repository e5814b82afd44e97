package tarn.node.schedule;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.node.Settings;
import tarn.api.wiring.Switchboard;

/** Tracks when each task is due, by the monotonic clock. The wall clock is used only across restarts. */
final class TaskTimer {
    private static final String LAST_RUNS_KIND = "node.task.run";
    /** Runs of more frequent tasks are not saved, to avoid a disk write for each. They run at once after a restart. */
    private static final Duration MIN_PERSISTED_PERIOD = Duration.ofMinutes(1);
    /** A clock that shows an earlier time has not been set, and restarts from the same time at each boot. */
    private static final Instant EARLIEST_VALID_TIME = Instant.parse("2020-01-01T00:00:00Z");

    private final Settings settings;
    /** By task name, in {@link System#nanoTime}. Kept across updates. */
    private final Map<String, Long> dueAt;

    TaskTimer(Settings settings, Switchboard switchboard) {
        this.settings = settings;
        this.dueAt = switchboard.retain("node.task.due", ConcurrentHashMap::new);
    }

    /** Zero or less once the task is due. */
    Duration untilDue(ScheduledTask task) {
        return Duration.ofNanos(dueAt.computeIfAbsent(task.name(), name -> firstDueNanos(task)) - System.nanoTime());
    }

    /** @param startNanos in {@link System#nanoTime} */
    void recordRun(ScheduledTask task, long startNanos) {
        dueAt.put(task.name(), startNanos + task.period().toNanos());
        if (task.period().compareTo(MIN_PERSISTED_PERIOD) >= 0) {
            Instant time = Instant.now().minusNanos(System.nanoTime() - startNanos);
            settings.put(LAST_RUNS_KIND, task.name(), Map.of("time", time.toString()));
        }
    }

    void remove(String name) {
        settings.remove(LAST_RUNS_KIND, name);
        dueAt.remove(name);
    }

    /** If the wall clock cannot tell how long ago the last run was, the task is due at once. */
    private long firstDueNanos(ScheduledTask task) {
        Optional<Instant> lastRun = settings.find(LAST_RUNS_KIND, task.name())
                .map(saved -> saved.get("time"))
                .map(Instant::parse);
        Instant now = Instant.now();
        long nanos = System.nanoTime();
        return nanos
                + lastRun.filter(last -> last.isAfter(EARLIEST_VALID_TIME) && !last.isAfter(now))
                        .map(last -> Duration.between(now, last.plus(task.period())))
                        .filter(remaining -> !remaining.isNegative())
                        .orElse(Duration.ZERO)
                        .toNanos();
    }
}
