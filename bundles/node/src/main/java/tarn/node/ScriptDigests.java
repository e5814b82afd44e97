package tarn.node;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.node.Settings;
import tarn.kit.Digests;
import tarn.kit.Words;

/**
 * The scripts of admins' tasks, as each was at the task's first run. Any writer can replace such a file, and must not
 * become an admin by that.
 */
record ScriptDigests(Settings settings) {
    private static final String KIND = "node.task.script";

    /** Whether a script may run with all of its caller's right. It is known by its path as typed, !names and all. */
    boolean isTrusted(Script script, String typed, Caller caller) {
        String place = caller.origin().place();
        if (caller.right() != Right.ADMIN || !place.startsWith(AuditFile.TASK)) {
            return true;
        }
        String task = place.substring(AuditFile.TASK.length());
        String digest = Digests.of(script.steps().stream()
                .map(step -> Words.quote(step.toString()))
                .collect(Collectors.joining()));
        Map<String, String> known = new HashMap<>(settings.find(KIND, task).orElse(Map.of()));
        String first = known.putIfAbsent(typed, digest);
        settings.put(KIND, task, known);
        return first == null || first.equals(digest);
    }

    void forget(String task) {
        settings.remove(KIND, task);
    }
}
