package tarn.itests.node;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.RequestLoop;
import tarn.itests.harness.TarnNode;

class LauncherIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    @Test
    void aNodeOwnsItsHomeUntilItIsStoppedCleanly() throws IOException {
        TarnNode node = NODES.create("standalone").env("TARN_NAME", "gateway-7").start();
        assertTrue(node.get("get status").text().contains("gateway-7"));
        node.put("t", "{\"v\":1}").ok();
        try (Stream<Path> temporary = Files.list(node.home().resolve("tarn.tmp"))) {
            assertTrue(temporary.anyMatch(file -> file.toString().contains("sqlite")), "SQLite unpacks in the home");
        }

        ProcessResult second = ProcessResult.tarn("run", "--home", node.home().toString());
        assertEquals(1, second.status());
        assertTrue(second.output().contains("in use by another node, process " + node.pid()), second.output());
        assertEquals(1, node.count("t"));

        try (RequestLoop writes = new RequestLoop(3, n -> node.stream("t", "{\"v\":2}"))) {
            writes.awaitMore();
            node.stop();
            assertEquals(
                    List.of(),
                    writes.failures().stream()
                            .filter(failure -> failure.contains("but was") && !failure.contains("but was: <503>"))
                            .toList(),
                    "a node that is stopping blames no caller");
        }
        assertTrue(node.log().strip().endsWith("Stopped"), node.log());
        assertFalse(node.log().contains("SEVERE"), node.log());
    }

    @Test
    void aTakenPortEndsTheProcessWithTheReason() throws IOException {
        TarnNode node = NODES.create("query");
        try (ServerSocket taken = new ServerSocket(node.restPort(), 1, InetAddress.getLoopbackAddress())) {
            assertEquals(1, node.launch().awaitExit());
            assertTrue(node.output().contains(String.valueOf(taken.getLocalPort())), node.output());
        }
    }

    @Test
    void misuseEndsWithStatusTwoAndNoStackTrace() {
        ProcessResult wrong = ProcessResult.tarn("run", "--prot", "1");
        assertEquals(2, wrong.status());
        assertTrue(wrong.output().contains("There is no flag --prot"), wrong.output());
        assertFalse(wrong.output().contains("Exception"), wrong.output());
    }
}
