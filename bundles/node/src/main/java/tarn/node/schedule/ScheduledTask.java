package tarn.node.schedule;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.node.log.AuditLogFile;

/**
 * A command that runs periodically with its owner's rights.
 *
 * @param stopReason why the task was stopped; empty if it is active
 */
record ScheduledTask(String name, Duration period, String command, Caller owner, String stopReason) {
    ScheduledTask {
        owner = owner.from(new Caller.Origin(
                AuditLogFile.TASK_ORIGIN_PREFIX + name, owner.origin().node(), false));
    }

    static ScheduledTask fromSettings(String name, Map<String, String> saved) {
        return new ScheduledTask(
                name,
                Duration.parse(requiredField(saved, "period")),
                requiredField(saved, "command"),
                new Caller(requiredField(saved, "user"), Right.valueOf(requiredField(saved, "right")))
                        .from(new Caller.Origin("", saved.getOrDefault("node", ""), false)),
                saved.getOrDefault("stopped", ""));
    }

    Map<String, String> toSettings() {
        return Map.of(
                "period",
                period.toString(),
                "command",
                command,
                "user",
                owner.name(),
                "right",
                owner.right().name(),
                "node",
                owner.origin().node(),
                "stopped",
                stopReason);
    }

    boolean isStopped() {
        return !stopReason.isEmpty();
    }

    ScheduledTask withStopReason(String reason) {
        return new ScheduledTask(name, period, command, owner, reason);
    }

    private static String requiredField(Map<String, String> saved, String key) {
        return Objects.requireNonNull(saved.get(key), key);
    }
}
