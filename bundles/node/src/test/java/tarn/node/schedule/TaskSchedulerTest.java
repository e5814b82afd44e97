package tarn.node.schedule;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Help;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.node.NodeBundleFixture;

class TaskSchedulerTest {
    private static final Help TICK = Help.writes("tick", "", "", "");
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final List<String> ticks = new CopyOnWriteArrayList<>();

    @TempDir
    Path home;

    private NodeBundleFixture start() throws IOException {
        return new NodeBundleFixture(home).withCommand(TICK, call -> {
            ticks.add(call.caller().name() + " " + call.arguments());
            return Reply.DONE;
        });
    }

    @Test
    void aTaskRepeatsWithItsOwnersRightsAcrossRestartsUntilItIsRemoved() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.run(
                    "schedule time = 0.1 seconds and name = task task tick it's (",
                    NodeBundleFixture.WRITER,
                    false,
                    "");
            await().atMost(TIMEOUT).until(() -> ticks.size() >= 2);
        }
        ticks.clear();
        try (NodeBundleFixture node = start()) {
            await().atMost(TIMEOUT).until(() -> !ticks.isEmpty());
            assertEquals("walt it's (", ticks.get(0));
            node.run("task remove where scheduler = 1 and name = task");
        }
        try (NodeBundleFixture node = start()) {
            assertEquals(0, node.json("get scheduler").size());
        }
    }

    @Test
    void aDailyTaskKeepsItsNextRunTimeThroughARepeatedCommandAndARestart() throws IOException {
        String schedule = "schedule time = 1 day and name = daily task tick";
        String next;
        try (NodeBundleFixture node = start()) {
            node.run(schedule);
            await().atMost(TIMEOUT)
                    .until(() -> !node.settings.all("node.task.run").isEmpty());
            next = node.json("get scheduler").at("/0/Next Run").asText();
        }
        try (NodeBundleFixture node = start()) {
            node.run(schedule);
            assertEquals(next, node.json("get scheduler").at("/0/Next Run").asText());
            assertEquals(1, ticks.size());
        }
    }

    @Test
    void aFailingTaskIsShownWithoutItsPassword() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.run("schedule time = 1 hour task get status where password = hunter2");
            await().atMost(TIMEOUT).until(() -> node.run("get scheduler").contains("Unknown option"));
            assertFalse(node.run("get scheduler").contains("hunter2"));
            assertTrue(node.run("get error log").contains("The task 'task-"));
        }
    }

    @Test
    void whatCouldNeverRunIsRefusedAtOnce() throws IOException {
        try (NodeBundleFixture node =
                start().withCommand(Help.writes("guarded", "", "", "").needing(Right.ADMIN), call -> Reply.DONE)) {
            node.assertRefused("schedule time = 0 task tick", ErrorCode.BAD_OPTION, "time");
            node.assertRefused("schedule name = a task tick", ErrorCode.BAD_OPTION, "time");
            node.assertRefused("schedule time = 5 tick", ErrorCode.BAD_SYNTAX, "task");
            node.assertRefused("schedule time = 5 task tikc", ErrorCode.UNKNOWN_COMMAND, "tick");
            node.assertRefused("schedule time = 5 task guarded", NodeBundleFixture.WRITER, false, ErrorCode.FORBIDDEN);
            node.run("schedule time = 1 day and name = backup task guarded");
            node.assertRefused("exit scheduler", NodeBundleFixture.WRITER, false, ErrorCode.FORBIDDEN, "backup");
        }
    }
}
