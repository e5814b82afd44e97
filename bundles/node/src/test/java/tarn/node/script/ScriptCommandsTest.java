package tarn.node.script;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Help;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.node.WorkDirectory;
import tarn.node.NodeBundleFixture;

class ScriptCommandsTest {
    @TempDir
    Path home;

    private static void write(NodeBundleFixture node, String name, String text) throws IOException {
        Files.writeString(node.home.directory(WorkDirectory.PREP).resolve(name), text);
    }

    @Test
    void aScriptRunsItsCommandsAndPrintsTheirReplies() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home)) {
            write(
                    node,
                    "a.al",
                    "\uFEFF# set up\r\nname = north # the site\r\n<set node\r\n name !name>\r\ns = get status\r\n!s\r\n!name");
            assertEquals("north@127.0.0.1:32148 running\nnorth\n", node.run("process !prep_dir/a.al"));
        }
    }

    @Test
    void aFailureNamesFileAndLineAndStopsTheScript() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home)) {
            write(node, "a.al", "before = 1\nprocess !prep_dir/b.al\nafter = 1");
            write(node, "b.al", "<x =\n 1>\nget stauts");
            node.assertRefused("process !prep_dir/a.al", ErrorCode.UNKNOWN_COMMAND, "a.al, line 2", "b.al, line 3");
            assertTrue(node.dictionary.find("before").isPresent());
            assertTrue(node.dictionary.find("after").isEmpty());
        }
    }

    @Test
    void truncatedRecursiveAndUnconfinedScriptsAreRefused() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home)) {
            write(node, "cut.al", "ran = 1\n<get\nstatus");
            node.assertRefused("process !prep_dir/cut.al", ErrorCode.BAD_SYNTAX, "line 2");
            assertTrue(node.dictionary.find("ran").isEmpty());
            write(node, "loop.al", "process !prep_dir/loop.al");
            node.assertRefused("process !prep_dir/loop.al", ErrorCode.BAD_SYNTAX, "nested");
            node.assertRefused("process " + home.resolve("x.al"), ErrorCode.FORBIDDEN);
        }
    }

    @Test
    void aScriptHasOnlyItsCallersRights() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home)
                .withCommand(Help.writes("guarded", "", "", "").needing(Right.ADMIN), call -> Reply.DONE)) {
            write(node, "a.al", "guarded");
            node.assertRefused(
                    "process !prep_dir/a.al", NodeBundleFixture.WRITER, false, ErrorCode.FORBIDDEN, "line 1");
        }
    }

    @Test
    void theStartUpScriptRunsBeforeTheNodeIsReadyAndItsFailureIsReported() throws IOException {
        Path script = Files.writeString(home.resolve("start.al"), "site = north\nnonsense");
        try (NodeBundleFixture node = new NodeBundleFixture(home, "script", script.toString())) {
            await().until(() -> node.dispatcher.waitingFor().isEmpty());
            assertEquals("north", node.run("!site"));
            assertTrue(node.run("get error log").contains("start.al, line 2"));
            assertTrue(node.json("get processes").at("/Script/Details").asText().startsWith("Failed"));
        }
    }
}
