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
 * Remembers the digest of each script that an admin's task runs, from its first run. Any writer can replace a script
 * file, and must not gain admin rights that way.
 */
public record TaskScriptDigests(Settings settings) {
    private static final String SETTINGS_KIND = "node.task.script";

    /** Whether the script may run with its caller's full right. It is identified by its unexpanded path. */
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
        if (first == null) {
            settings.put(SETTINGS_KIND, task, known);
        }
        return first == null || first.equals(digest);
    }

    public void remove(String task) {
        settings.remove(SETTINGS_KIND, task);
    }
}
