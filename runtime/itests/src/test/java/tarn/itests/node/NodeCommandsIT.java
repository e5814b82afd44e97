package tarn.itests.node;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.LoopbackPorts;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.TarnNode;

/** Scripts, the home, files between nodes, and the launcher's clients. */
class NodeCommandsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode node;
    private static TarnNode peer;

    @BeforeAll
    static void start(@TempDir Path scripts) throws IOException {
        Path script = Files.writeString(scripts.resolve("start.al"), "site = north\n\nget stauts\n");
        node = NODES.create("standalone");
        peer = NODES.create("standalone").flag("--script", script);
        NodeExtension.startAll(node, peer);
    }

    @Test
    void aFailingStartUpScriptIsReportedAndTheNodeServes() {
        assertEquals("north", peer.get("!site").ok().text());
        assertTrue(peer.output().contains("start.al, line 3"), peer.output());
    }

    @Test
    void filesTravelBothWaysUnchanged() throws IOException {
        byte[] content = new byte[3 << 20];
        new Random(1).nextBytes(content);
        Files.write(node.directory("prep_dir").resolve("x.gz"), content);
        Files.writeString(node.directory("prep_dir").resolve("y é.gz"), "y");
        node.post("run client (" + peer.address() + ") file copy !prep_dir/*.gz !!temp_dir/in/")
                .ok();
        node.post("file copy !!tmp_dir/in/x.gz !!prep_dir/x2", "destination", peer.address())
                .ok();
        node.get("file get !!prep_dir/x2 !err_dir/back", "destination", peer.address())
                .ok();
        node.post("file get !!tmp_dir/in/* !bkup_dir", "destination", peer.address())
                .ok();
        node.post("file copy \"!prep_dir/x.gz\" \"!!prep_dir/x z\"", "destination", peer.address())
                .ok();
        assertArrayEquals(content, Files.readAllBytes(peer.directory("prep_dir").resolve("x z")));
        assertArrayEquals(content, Files.readAllBytes(node.directory("err_dir").resolve("back")));
        assertEquals("y", Files.readString(node.directory("bkup_dir").resolve("y é.gz")));
    }

    @Test
    void bothEndsOfATransferAreConfinedAndAFailureNamesTheNode() throws IOException {
        Files.write(node.directory("prep_dir").resolve("large"), new byte[20 << 20]);
        String there = "run client (" + peer.address() + ") ";
        node.post(there + "file copy !prep_dir/large !!anylog_dir/admin.token").refused(403, peer.address());
        node.post(there + "file get !!anylog_dir/admin.token !prep_dir").refused(403, peer.address());
        node.post(there + "file copy !anylog_dir/admin.token !!prep_dir").refused(403);
        node.post(there + "file get !!blockchain_file !anylog_dir/x").refused(403);
        node.post(there + "file get !!prep_dir/missing !prep_dir").refused(400, "missing");

        String away = "127.0.0.1:" + LoopbackPorts.freeBlock();
        String both = "run client (" + away + "," + peer.address();
        node.post(both + ") file copy !prep_dir/large !!err_dir").refused(503, away);
        assertTrue(node.post(both + ", subset=true) file copy !prep_dir/large !!err_dir")
                .ok()
                .text()
                .contains(away));
    }

    @Test
    void rowsAndTheAdminTokenOutliveANewHomeAndARestart(@TempDir Path app) throws IOException {
        TarnNode moved = NODES.standalone();
        moved.put("m", Map.of("v", 1)).ok();
        moved.post("set anylog home " + app).ok();
        moved.post("create work directories").ok();
        Files.writeString(app.resolve("AnyLog-Network/data/watch/plant.m.json"), "{\"v\": 2}\n");
        eventually().until(() -> moved.count("m") == 2);
        moved.post("exit node").ok();
        assertEquals(0, moved.awaitExit());

        moved.start();
        assertEquals(2, moved.count("m"));
        assertEquals(app.resolve("AnyLog-Network/data/watch"), moved.directory("watch_dir"));
        moved.post("run tcp server where internal_port = " + (moved.port() + 5)).ok();
        assertEquals(
                "" + (moved.port() + 5), moved.get("!anylog_server_port").ok().text());
        moved.post("gogo lb").refused(403, "admin");
        assertTrue(moved.post("gogo lb", moved.asAdmin()).ok().text().contains("tarn.node"));
    }

    @Test
    void execTellsByItsStatusWhatHappened() {
        String home = node.home().toString();
        assertTrue(ProcessResult.tarn("exec", "--home", home, "get status")
                .ok()
                .output()
                .contains("running"));
        ProcessResult typo = ProcessResult.tarn("exec", "--rest-port", "" + node.restPort(), "get stauts");
        assertEquals(1, typo.status());
        assertTrue(typo.output().contains("Did you mean"), typo.output());
        assertEquals(2, ProcessResult.tarn("exec", "--home", home).status());
        assertEquals(
                3,
                ProcessResult.tarn("exec", "--home", home + "/none", "get status")
                        .status());
    }
}
