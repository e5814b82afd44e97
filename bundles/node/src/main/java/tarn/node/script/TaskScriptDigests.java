package tarn.node.script;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.node.Settings;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.io.ContentHash;
import tarn.node.log.AuditLogFile;

/**
 * The scripts of admins' tasks, as each was at the task's first run. Any writer can replace such a file, and must not
 * become an admin by that.
 */
public record TaskScriptDigests(Settings settings) {
    private static final String SETTINGS_KIND = "node.task.script";

    /** Whether a script may run with all of its caller's right. It is known by its path as typed, !names and all. */
    boolean isTrusted(CommandScript script, String typedPath, Caller caller) {
        String place = caller.origin().place();
        if (caller.right() != Right.ADMIN || !place.startsWith(AuditLogFile.TASK_ORIGIN_PREFIX)) {
            return true;
        }
        String task = place.substring(AuditLogFile.TASK_ORIGIN_PREFIX.length());
        String digest = ContentHash.of(script.steps().stream()
                .map(step -> CommandTokenizer.quote(step.toString()))
                .collect(Collectors.joining()));
        Map<String, String> known =
                new HashMap<>(settings.find(SETTINGS_KIND, task).orElse(Map.of()));
        String first = known.putIfAbsent(typedPath, digest);
        settings.put(SETTINGS_KIND, task, known);
        return first == null || first.equals(digest);
    }

    public void remove(String task) {
        settings.remove(SETTINGS_KIND, task);
    }
}
