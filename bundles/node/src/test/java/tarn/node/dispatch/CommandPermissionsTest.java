package tarn.node.dispatch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.node.NodeBundleFixture;

class CommandPermissionsTest {
    private static final Help TICK = Help.writes("tick", "", "", "");
    private static final Caller CONFINED = new Caller("cleo", Right.WRITER, Set.of("plant"), Caller.Origin.HERE);

    @TempDir
    Path home;

    private NodeBundleFixture start() throws IOException {
        Command.Handler succeed = call -> Reply.DONE;
        return new NodeBundleFixture(home)
                .withCommand(TICK, succeed)
                .withCommand(Help.writes("purge", "", "", "").acrossNetwork(), succeed)
                .withCommand(
                        Help.writes("data", "", "", "").needing(Right.SENDER).acrossNetwork(), succeed)
                .withCommand(
                        Help.reads("echo", "", "", ""),
                        call -> new Reply.Text(CommandTokenizer.value(call.arguments(), call.variables())))
                .withCommand(
                        Help.writes("login", "", "", ""),
                        call -> new Reply.Text(Options.parse(call.arguments(), call.variables())
                                .toMap()
                                .toString()));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "data|SENDER USER WRITER ADMIN",
                "get status|READER USER WRITER ADMIN",
                "!ip|READER USER WRITER ADMIN",
                "run client (127.0.0.1:2) get operator|READER USER WRITER ADMIN",
                "run client (127.0.0.1:1) data|SENDER USER WRITER ADMIN",
                "tick|WRITER ADMIN",
                "set x = 1|WRITER ADMIN",
                "run client (127.0.0.1:1) purge|WRITER ADMIN",
                "run client (127.0.0.1:32148) tick|WRITER ADMIN",
                "run client (127.0.0.1:2) purge|ADMIN",
                "run client (127.0.0.1:2) data|ADMIN",
                "run client (127.0.0.1:1) tick|ADMIN",
                "run client (127.0.0.1:1) x = 1|ADMIN",
                "run client (127.0.0.1:1) exit operator|ADMIN",
                "x = run client (127.0.0.1:1) exit node|ADMIN",
                "get audit log|ADMIN"
            })
    void eachRightHasItsPowersAndNoOthers(String line, String allowed) throws IOException {
        try (NodeBundleFixture node = start()) {
            for (Right right : Right.values()) {
                Caller caller = new Caller("someone", right);
                if (allowed.contains(right.name())) {
                    node.run(line, caller, false, "");
                } else {
                    node.assertRefused(line, caller, false, ErrorCode.FORBIDDEN);
                }
            }
        }
    }

    @Test
    void aGuestChangesDataButNotTheNode() throws IOException {
        Caller guest = NodeBundleFixture.WRITER.from(new Caller.Origin("127.0.0.1", "127.0.0.1:1", true));
        try (NodeBundleFixture node = start()) {
            node.run("purge", guest, false, "<left=behind>");
            assertEquals(Optional.empty(), node.dictionary.find("left"));
            for (String line : List.of("tick", "exit node", "x = 1", "schedule time = 1 task purge")) {
                node.assertRefused(line, guest, false, ErrorCode.FORBIDDEN, "admin");
            }
        }
    }

    @Test
    void aConfinedCallerMayRunOnlyCommandsThatFilterByDatabase() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.run("result = other-rows");
            node.assertRefused("get other-rows", ErrorCode.UNKNOWN_COMMAND);
            for (String line : List.of(
                    "echo a",
                    "tick",
                    "x = 1",
                    "!result",
                    "get scheduler",
                    "process a.al",
                    "run client (!result) get status")) {
                node.assertRefused(line, CONFINED, false, ErrorCode.FORBIDDEN, "dbms = (plant)");
            }
            assertFalse(node.run("get dictionary", CONFINED, true, "").contains("other-rows"));
            String errors = node.run("get error log", CONFINED, true, "");
            assertTrue(errors.contains("'tick'") && !errors.contains("other-rows"), errors);
        }
    }

    @Test
    void aSecretIsSubstitutedOnlyIntoASecretOption() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.run("db_password = hunter2");
            assertEquals("{password=hunter2}", node.run("login where password = !db_password"));
            for (String line : List.of(
                    "echo !db_password",
                    "echo !!db_password",
                    "login where user = !db_password",
                    "login where password = !db_password/x",
                    "login where column.token = !db_password",
                    "x = !db_password",
                    "my_token = !db_password",
                    "set x = a + !db_password",
                    "x = {\"a\": !db_password}",
                    "x = echo !db_password",
                    "run client (!db_password) get status",
                    "!ip:!db_password")) {
                node.assertRefused(line, ErrorCode.FORBIDDEN, "is a secret");
            }
            node.run("line = \"login where password = hunter3\"");
            node.assertRefused("echo !line", NodeBundleFixture.READER, true, ErrorCode.FORBIDDEN, "holds a secret");
            assertFalse(node.run("get error log").contains("hunter"));
        }
    }

    @Test
    void aReaderCannotTestAGuessAtASecret() throws IOException {
        try (NodeBundleFixture node = start()) {
            node.run("db_password = hunter2");
            node.assertRefused("get hunter2", NodeBundleFixture.READER, true, ErrorCode.UNKNOWN_COMMAND, "hunter2");
        }
    }
}
