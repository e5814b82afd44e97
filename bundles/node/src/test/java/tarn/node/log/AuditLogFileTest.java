package tarn.node.log;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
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

class AuditLogFileTest {
    @TempDir
    Path home;

    private NodeBundleFixture start(String... properties) throws IOException {
        Command.Handler succeed = call -> Reply.DONE;
        return new NodeBundleFixture(home, properties)
                .withCommand(Help.writes("tick", "", "", ""), succeed)
                .withCommand(Help.writes("login", "", "", ""), succeed)
                .withCommand(Help.writes("guarded", "", "", "").needing(Right.ADMIN), succeed)
                .withCommand(Help.writes("data", "", "", "").needing(Right.SENDER), succeed);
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
