package tarn.node.dictionary;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.error.ErrorCode;
import tarn.node.NodeBundleFixture;

class NodeDictionaryTest {
    @TempDir
    Path home;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "x=a b|a b",
                "x = \"get status\"|get status",
                "set x = get status|get status",
                "x = help|help",
                "x = get status|standalone@127.0.0.1:32148 running",
                "x = !ip:!anylog_rest_port|127.0.0.1:32149",
                "x = !ip + \" + \" + 5|127.0.0.1 + 5",
                "x = Hello!there $1|Hello!there $1",
                "<x = {\"a\": !ip, \"b\": !anylog_server_port.int, \"c\": \"!ip\"}>|{\"a\": \"127.0.0.1\", \"b\": 32148, \"c\": \"!ip\"}"
            })
    void anAssignmentTakesTextEntriesAndReplies(String line, String value) throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home)) {
            node.run(line);
            assertEquals(value, node.run("!x"));
        }
    }

    @Test
    void entriesSurviveARestartUnlessTheFlagTheyReplacedChanges() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home, "name", "a")) {
            node.run("set node name \"boiler room\"");
            node.run("kept = 1");
            node.run("gone = 1");
            node.run("gone = \"\"");
        }
        try (NodeBundleFixture node = new NodeBundleFixture(home, "name", "a")) {
            assertEquals("boiler room", node.run("!node_name"));
            assertEquals("1", node.run("get !kept"));
            assertFalse(node.json("get dictionary").has("gone"));
        }
        try (NodeBundleFixture node = new NodeBundleFixture(home, "name", "b")) {
            assertEquals("b", node.run("!node_name"));
        }
    }

    @Test
    void passwordsAreUsableButNeverShown() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home)) {
            node.run("db_passwd = hunter2");
            node.run("copy = hunter2");
            assertEquals(Optional.of("hunter2"), node.dictionary.findSecret("db_passwd"));
            for (String line : List.of("get dictionary", "get dictionary where format=json", "!db_passwd", "!copy")) {
                assertFalse(node.run(line).contains("hunter2"), line);
            }
        }
    }

    @Test
    void directoriesCannotBeReassignedAndTheSizeIsBounded() throws IOException {
        try (NodeBundleFixture node = new NodeBundleFixture(home, "limit.dictionary", "100")) {
            node.assertRefused("watch_dir = /etc", ErrorCode.BAD_OPTION, "set anylog home");
            node.assertRefused("x = " + "y".repeat(100), ErrorCode.TOO_LARGE, "tarn.limit.dictionary");
            node.assertRefused("x = get dictionary where format=json", ErrorCode.TOO_LARGE);
        }
    }
}
