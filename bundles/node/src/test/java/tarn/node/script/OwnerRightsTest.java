package tarn.node.script;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.node.WorkDirectory;
import tarn.node.NodeBundleFixture;

class OwnerRightsTest {
    private static final Caller ADMIN = new Caller("ada", Right.ADMIN);

    private final List<String> runs = new CopyOnWriteArrayList<>();

    @TempDir
    Path home;

    private NodeBundleFixture start() throws IOException {
        Command.Handler recordRun = call -> {
            runs.add(call.request().line());
            return Reply.DONE;
        };
        NodeBundleFixture node = new NodeBundleFixture(home)
                .withCommand(Help.writes("tick", "", "", ""), recordRun)
                .withCommand(Help.writes("purge", "", "", ""), recordRun)
                .withCommand(Help.writes("guarded", "", "", "").needing(Right.ADMIN), recordRun);
        node.users.put(ADMIN.name(), ADMIN);
        return node;
    }

    @Test
    void aTaskStopsForGoodWhenItsOwnerIsRemovedOrLosesTheRight() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.run("schedule time = 0.1 and name = a task tick", NodeBundleFixture.WRITER, false, "");
            node.run("schedule time = 0.1 and name = b task guarded", ADMIN, false, "");
            node.run("schedule time = 0.1 and name = c task purge", ADMIN, false, "");
            await().until(() -> runs.containsAll(List.of("tick", "guarded")));
            node.users.remove(NodeBundleFixture.WRITER.name());
            node.users.put(ADMIN.name(), ADMIN.limitedTo(Right.WRITER));
            node.schedules.accountsChanged();
        }
        runs.clear();
        try (NodeBundleFixture node = start()) {
            await().until(() -> runs.size() > 2);
            assertEquals(Set.of("purge"), Set.copyOf(runs));
            assertTrue(node.run("get scheduler").contains("Stopped. Its owner walt is no longer a user."));
            node.run("schedule time = 0.1 and name = a task tick", NodeBundleFixture.WRITER, false, "");
            await().until(() -> runs.contains("tick"));
        }
    }

    @Test
    void aTaskThatAnOlderReleaseSavedForARemovedUserNeverRuns() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.settings.put(
                    "node.task", "old", Map.of("period", "PT1S", "command", "tick", "user", "gone", "right", "WRITER"));
        }
        try (NodeBundleFixture node = start()) {
            await().until(() -> node.run("get error log").contains("'old' has stopped"));
            assertEquals(List.of(), runs);
        }
    }

    @Test
    void aRunningScriptStopsWithItsOwner() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.withCommand(Help.writes("dismiss", "", "", ""), call -> {
                node.users.remove(NodeBundleFixture.WRITER.name());
                return Reply.DONE;
            });
            Files.writeString(node.home.directory(WorkDirectory.PREP).resolve("a.al"), "tick 1\ndismiss\ntick 2");
            node.assertRefused(
                    "process !prep_dir/a.al", NodeBundleFixture.WRITER, false, ErrorCode.FORBIDDEN, "line 3", "walt");
            assertEquals(List.of("tick 1"), runs);
        }
    }

    @Test
    void replacingTheScriptOfAnAdminsTaskGainsNoRight() throws IOException {
        String schedule = "schedule time = 0.1 and name = a task process !prep_dir/a.al";
        try (NodeBundleFixture node = start()) {
            Path script =
                    Files.writeString(node.home.directory(WorkDirectory.PREP).resolve("a.al"), "guarded 1");
            node.run(schedule, ADMIN, false, "");
            await().until(() -> runs.contains("guarded 1"));
            Files.writeString(script, "guarded 2");
            await().until(() -> node.run("get scheduler").contains("script has changed"));
            assertFalse(runs.contains("guarded 2"));
            node.run(schedule, ADMIN, false, "");
            await().until(() -> runs.contains("guarded 2"));
        }
    }
}
