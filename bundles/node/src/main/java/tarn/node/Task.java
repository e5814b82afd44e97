package tarn.node;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import tarn.api.command.Caller;
import tarn.api.command.Right;

/**
 * A command that is repeated, and whose rights it runs with.
 *
 * @param stopped why it no longer runs; empty while it does
 */
record Task(String name, Duration period, String command, Caller owner, String stopped) {
    Task {
        owner = owner.from(
                new Caller.Origin(AuditFile.TASK + name, owner.origin().node(), false));
    }

    static Task of(String name, Map<String, String> saved) {
        return new Task(
                name,
                Duration.parse(field(saved, "period")),
                field(saved, "command"),
                new Caller(field(saved, "user"), Right.valueOf(field(saved, "right")))
                        .from(new Caller.Origin("", saved.getOrDefault("node", ""), false)),
                saved.getOrDefault("stopped", ""));
    }

    Map<String, String> saved() {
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
                stopped);
    }

    Task stoppedBecause(String reason) {
        return new Task(name, period, command, owner, reason);
    }

    private static String field(Map<String, String> saved, String key) {
        return Objects.requireNonNull(saved.get(key), key);
    }
}
