package tarn.node.dispatch;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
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
import tarn.api.node.WorkDirectory;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.node.NodeBundleFixture;

class CommandPermissionsTest {
    private static final Help TICK = Help.writes("tick", "", "", "");
    private static final Help GUARDED = Help.writes("guarded", "", "", "").needing(Right.ADMIN);
    private static final Caller ADMIN = new Caller("ada", Right.ADMIN);
    private static final Caller CONFINED = new Caller("cleo", Right.WRITER, Set.of("plant"), Caller.Origin.HERE);

    private final List<String> runs = new CopyOnWriteArrayList<>();

    @TempDir
    Path home;

    private NodeBundleFixture start(String... properties) throws IOException {
        Command.Handler noted = call -> {
            runs.add(call.request().line());
            return Reply.DONE;
        };
        NodeBundleFixture node = new NodeBundleFixture(home, properties)
                .withCommand(TICK, noted)
                .withCommand(GUARDED, noted)
                .withCommand(Help.writes("purge", "", "", "").acrossNetwork(), noted)
                .withCommand(
                        Help.writes("data", "", "", "").needing(Right.SENDER).acrossNetwork(), noted)
                .withCommand(
                        Help.reads("echo", "", "", ""),
                        call -> new Reply.Text(CommandTokenizer.value(call.arguments(), call.variables())))
                .withCommand(
                        Help.writes("login", "", "", ""),
                        call -> new Reply.Text(Options.parse(call.arguments(), call.variables())
                                .toMap()
                                .toString()));
        node.users.put(ADMIN.name(), ADMIN);
        return node;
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
    void aConfinedCallerIsRefusedWhatDoesNotDeclareThatItFilters() throws IOException {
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
    void aSecretStandsOnlyWhereOneIsExpected() throws IOException {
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

    @Test
    void changesAreAuditedWithoutSecretsOrForgedLines() throws IOException {
        Caller walt = NodeBundleFixture.WRITER.from(new Caller.Origin("127.0.0.9", "", false));
        try (NodeBundleFixture node = start()) {
            node.run("db_password = hunter2 and hunter3", walt, false, "");
            node.run("login where password = \"hunter4\" and user = u", walt, false, "");
            node.run("tick a\r\n{\"User\":\"ada\"}\u001b", walt, false, "");
            node.assertRefused("guarded", walt, false, ErrorCode.FORBIDDEN);
            node.assertRefused("tick", NodeBundleFixture.READER, false, ErrorCode.FORBIDDEN);
            node.run("get status", walt, false, "");
            node.run("data", walt, false, "");
        }
        try (NodeBundleFixture node = start()) {
            JsonNode log = node.json("get audit log");
            assertEquals(
                    List.of(
                            "db_password = ****",
                            "login where password = **** and user = u",
                            "tick a<U+000D><U+000A>{\"User\":\"ada\"}<U+001B>",
                            "guarded"),
                    log.findValuesAsText("Change"));
            assertEquals(Set.of("127.0.0.9"), Set.copyOf(log.findValuesAsText("From")));
            assertEquals("Done", log.at("/0/Outcome").asText());
            assertTrue(log.at("/3/Outcome").asText().startsWith("Refused"));
        }
    }

    @Test
    void theAuditLogKeepsTheLatestWithinItsLimit() throws IOException {
        try (NodeBundleFixture node = start("limit.audit", "2000")) {
            for (int i = 0; i < 40; i++) {
                node.run("tick " + i);
            }
            List<String> changes = node.json("get audit log").findValuesAsText("Change");
            assertEquals("tick 39", changes.get(changes.size() - 1));
            Path keys = node.home.directory(WorkDirectory.KEYS);
            assertTrue(Files.size(keys.resolve("audit.log")) + Files.size(keys.resolve("audit.log.1")) <= 2000);
        }
    }
}
