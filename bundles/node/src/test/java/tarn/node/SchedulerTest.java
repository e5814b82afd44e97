package tarn.node;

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

class SchedulerTest {
    private static final Help TICK = Help.writes("tick", "", "", "");
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final List<String> ticks = new CopyOnWriteArrayList<>();

    @TempDir
    Path home;

    private TestNode start() throws IOException {
        return new TestNode(home).with(TICK, call -> {
            ticks.add(call.caller().name() + " " + call.arguments());
            return Reply.DONE;
        });
    }

    @Test
    void aTaskRepeatsWithItsStartersRightsAcrossRestartsUntilItIsRemoved() throws IOException {
        try (TestNode node = start()) {
            node.run("schedule time = 0.1 seconds and name = task task tick it's (", TestNode.WRITER, false, "");
            await().atMost(PATIENCE).until(() -> ticks.size() >= 2);
        }
        ticks.clear();
        try (TestNode node = start()) {
            await().atMost(PATIENCE).until(() -> !ticks.isEmpty());
            assertEquals("walt it's (", ticks.get(0));
            node.run("task remove where scheduler = 1 and name = task");
        }
        try (TestNode node = start()) {
            assertEquals(0, node.json("get scheduler").size());
        }
    }

    @Test
    void aSlowTaskKeepsItsRhythmThroughARepeatedCommandAndARestart() throws IOException {
        String schedule = "schedule time = 1 day and name = daily task tick";
        String next;
        try (TestNode node = start()) {
            node.run(schedule);
            await().atMost(PATIENCE)
                    .until(() -> !node.settings.all("node.task.run").isEmpty());
            next = node.json("get scheduler").at("/0/Next Run").asText();
        }
        try (TestNode node = start()) {
            node.run(schedule);
            assertEquals(next, node.json("get scheduler").at("/0/Next Run").asText());
            assertEquals(1, ticks.size());
        }
    }

    @Test
    void aFailingTaskIsShownWithoutItsPassword() throws IOException {
        try (TestNode node = start()) {
            node.run("schedule time = 1 hour task get status where password = hunter2");
            await().atMost(PATIENCE).until(() -> node.run("get scheduler").contains("Unknown option"));
            assertFalse(node.run("get scheduler").contains("hunter2"));
            assertTrue(node.run("get error log").contains("The task 'task-"));
        }
    }

    @Test
    void whatCouldNeverRunIsRefusedAtOnce() throws IOException {
        try (TestNode node =
                start().with(Help.writes("guarded", "", "", "").needing(Right.ADMIN), call -> Reply.DONE)) {
            node.refuses("schedule time = 0 task tick", ErrorCode.BAD_OPTION, "time");
            node.refuses("schedule name = a task tick", ErrorCode.BAD_OPTION, "time");
            node.refuses("schedule time = 5 tick", ErrorCode.BAD_SYNTAX, "task");
            node.refuses("schedule time = 5 task tikc", ErrorCode.UNKNOWN_COMMAND, "tick");
            node.refuses("schedule time = 5 task guarded", TestNode.WRITER, false, ErrorCode.FORBIDDEN);
            node.run("schedule time = 1 day and name = backup task guarded");
            node.refuses("exit scheduler", TestNode.WRITER, false, ErrorCode.FORBIDDEN, "backup");
        }
    }
}
