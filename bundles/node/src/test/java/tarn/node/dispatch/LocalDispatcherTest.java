package tarn.node.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.command.Caller;
import tarn.api.command.Help;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Activity;
import tarn.kit.command.CommandTokenizer;
import tarn.node.NodeBundleFixture;

class LocalDispatcherTest {
    private NodeBundleFixture node;

    @BeforeEach
    void start(@TempDir Path home) throws IOException {
        node = new NodeBundleFixture(home)
                .withCommand(Help.reads("echo", "", "", ""), call -> new Reply.Text(call.arguments()))
                .withCommand(
                        Help.reads("echo value", "", "", ""),
                        call -> new Reply.Text(CommandTokenizer.value(call.arguments(), call.variables())))
                .withCommand(
                        Help.writes("swallow", "", "", "").needing(Right.ADMIN),
                        call -> new Reply.Text(new String(call.request().body().readAllBytes(), UTF_8)));
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void theLongestPhraseWinsInAnyCaseAndKeepsItsArgumentsAsTyped() {
        assertEquals("values  (A) \"b\" > 1", node.run(" ECHO values  (A) \"b\" > 1"));
        assertEquals("standalone", node.run("<Echo\n  VALUE\n!node_name>"));
    }

    @Test
    void aCallerNeedsTheRightAndAChangeNeedsPost() {
        node.assertRefused("swallow", NodeBundleFixture.WRITER, false, ErrorCode.FORBIDDEN, "admin", "admin.token");
        node.assertRefused("run client (127.0.0.1:1) swallow", NodeBundleFixture.WRITER, false, ErrorCode.FORBIDDEN);
        node.assertRefused("x = swallow this", NodeBundleFixture.WRITER, false, ErrorCode.FORBIDDEN);
        node.assertRefused("x = 1", NodeBundleFixture.READER, false, ErrorCode.FORBIDDEN);
        node.assertRefused("x = 1", NodeBundleFixture.WRITER, true, ErrorCode.WRONG_METHOD, "POST");
        node.assertRefused("exit node", NodeBundleFixture.WRITER, true, ErrorCode.WRONG_METHOD);
        node.withCommand(Help.writes("file get", "", "", ""), call -> new Reply.Text("fetched"));
        assertEquals("fetched", node.run("file get", NodeBundleFixture.WRITER, true, ""));
    }

    @Test
    void anUnknownCommandIsExplained() {
        node.assertRefused("get stauts where format=json", ErrorCode.UNKNOWN_COMMAND, "Did you mean 'get status'?");
        node.assertRefused("set", ErrorCode.UNKNOWN_COMMAND, "set node name");
        node.assertRefused("run publisher", ErrorCode.NOT_AVAILABLE, "tarn.publisher");
        node.assertRefused("run client () sql a \"select 1\"", ErrorCode.NOT_AVAILABLE, "tarn.query.engine");
        node.assertRefused("<get status", ErrorCode.BAD_SYNTAX, ">");
        node.assertRefused("echo " + "é".repeat(33_000), ErrorCode.TOO_LARGE, "65536");
    }

    @Test
    void aPostedAssignmentIsSetAndAnyOtherBodyReachesTheCommand() {
        assertEquals(
                "{\"a\": \"!b>\"}",
                node.run("echo value !p", NodeBundleFixture.WRITER, false, " <p={\"a\": \"!b>\"}>\n"));
        assertEquals("{\"a\": \"!b>\"}", node.run("!p"));
        String jar = "PK" + "x".repeat(1_000);
        assertEquals(jar, node.run("swallow", Caller.OWNER, false, jar));
    }

    @Test
    void aReadersPostedAssignmentLastsOnlyForItsRequest() {
        assertEquals("1", node.run("echo value !p", NodeBundleFixture.READER, false, "<p=1>"));
        node.assertRefused("!p", ErrorCode.BAD_OPTION, "not set");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "(127.0.0.1:1,127.0.0.1:2)|127.0.0.1:1,127.0.0.1:2||",
                "(127.0.0.1:1, subset=true, timeout = 5)|127.0.0.1:1|true|5",
                "(subset = true and timeout=5 seconds, !peer)|127.0.0.1:7|true|5",
                "(blockchain get (a,b) bring [*][ip] : [*][port] separator=,)|blockchain get (a,b) bring [*][ip] : [*][port] separator=,||",
                "(blockchain get a bring.ip_port subset=true)|blockchain get a bring.ip_port|true|",
                "!peer|127.0.0.1:7||"
            })
    void runClientBecomesHeaders(
            String written, String destination, @Nullable String subset, @Nullable String timeout) {
        node.run("peer = 127.0.0.1:7");
        node.run("run client " + written + " get operator (x)");
        Request sent = node.sentToPeers.get(0);
        assertEquals("get operator (x)", sent.line());
        assertEquals(
                Arrays.asList(destination, subset, timeout),
                Stream.of("destination", "subset", "timeout")
                        .map(sent.headers()::get)
                        .toList());
    }

    @Test
    void emptyParenthesesAreOnlyForSql() {
        node.withCommand(
                Help.reads("sql", "", "", ""),
                call -> new Reply.Json(new TreeMap<>(call.request().headers())));
        assertEquals("{\"destination\":\"network\",\"subset\":\"true\"}", node.run("run client (subset=true) sql a"));
        node.assertRefused("run client () get processes", ErrorCode.NO_DESTINATION, "Only sql");
        node.assertRefused("run client get status", ErrorCode.BAD_SYNTAX, "parentheses");
    }

    @Test
    void aTableHasTitlesARuleAndPaddedCells() {
        List<List<@Nullable Object>> rows = List.of(Arrays.asList("pump", 7), Arrays.asList(null, 12_345));
        node.withCommand(Help.reads("table", "", "", ""), call -> new Reply.Table(List.of("Name", "Put\nRows"), rows));
        assertEquals("Name Put   \r\n     Rows  \r\n----|-----|\r\npump|    7|\r\n    |12345|\r\n", node.run("table"));
    }

    @Test
    void helpShowsUsageAndAnExample() {
        assertTrue(node.run("help").contains("run client"));
        assertTrue(node.run("help set node").contains("Example: set node name"));
        node.assertRefused("help get sttaus", ErrorCode.UNKNOWN_COMMAND, "get status");
    }

    @Test
    void theNodeIsReadyOnceNothingIsAwaitedAndThenStaysSo() {
        AtomicBoolean waiting = new AtomicBoolean(true);
        node.switchboard.add(Activity.class, new Activity() {
            @Override
            public List<State> states() {
                return List.of(new State("REST", true, "open"));
            }

            @Override
            public Optional<String> waitingFor() {
                return Optional.of("its ports").filter(ports -> waiting.get());
            }
        });
        node.switchboard.setStarting(true);
        node.assertRefused("get status", ErrorCode.BUSY, "bundles");
        node.assertRefused("run publisher", ErrorCode.BUSY);
        node.switchboard.setStarting(false);
        node.assertRefused("get status", ErrorCode.BUSY, "its ports");
        waiting.set(false);
        assertEquals("standalone@127.0.0.1:32148 running", node.run("get status"));
        waiting.set(true);
        assertEquals("running", node.json("get status").get("Status").asText());
        assertEquals("Running", node.json("get processes").at("/REST/Status").asText());
        assertEquals(
                "Not declared", node.json("get processes").at("/MQTT/Status").asText());
    }

    @Test
    void failuresAreLoggedOnceAndWithoutPasswords() {
        node.run("db_password = hunter2");
        node.withCommand(Help.reads("fail", "", "", ""), call -> {
            throw new TarnException(ErrorCode.BAD_OPTION, "Refused hunter2 with password=other");
        });
        node.assertRefused("fail", ErrorCode.BAD_OPTION, "Refused **** with password=****");
        node.assertRefused("fail", ErrorCode.BAD_OPTION);
        JsonNode log = node.json("get error log");
        assertEquals(1, log.size());
        assertEquals(2, log.at("/0/Count").asInt());
        assertEquals("fail: Refused **** with password=****", log.at("/0/Text").asText());
    }
}
