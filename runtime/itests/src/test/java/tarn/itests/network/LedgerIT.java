package tarn.itests.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** The ledger across real masters and nodes. */
class LedgerIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final Map<String, Object> ROW = Map.of("timestamp", "2026-03-01T10:00:00Z", "v", 1);

    private static RestResponse insertNote(TarnNode node, String name, boolean local) {
        return node.postBody(
                "blockchain insert where policy = !p and local = " + local,
                "<p={\"note\": {\"name\": \"" + name + "\"}}>");
    }

    private static String notes(TarnNode node) {
        return node.get("blockchain get note where ledger = global bring.sort [*][name] separator = ,")
                .ok()
                .text()
                .strip();
    }

    private static boolean leads(TarnNode master) {
        return master.get("get processes where format = json")
                .ok()
                .json()
                .path("Ledger Log")
                .path("Details")
                .asText()
                .equals("Leader");
    }

    @Test
    void theLedgerOutlivesItsLeaderAndWaitsForAMajority(@TempDir Path directory) {
        Path key = directory.resolve("network.key");
        assertEquals(0, ProcessResult.tarn("network-key", key.toString()).status());
        TarnNode[] masters = Stream.generate(() -> NODES.create("master").flag("--network-key", key))
                .limit(3)
                .toArray(TarnNode[]::new);
        Arrays.stream(masters).forEach(master -> master.master(masters));
        NodeExtension.startAll(masters);
        eventually().until(() -> Arrays.stream(masters).anyMatch(LedgerIT::leads));
        insertNote(masters[0], "a", true).ok();
        eventually().untilAsserted(() -> assertEquals("a", notes(masters[2])));
        insertNote(masters[2], "a", true).refused(400, "duplicate");

        TarnNode leader = eventually()
                .until(() -> Arrays.stream(masters).filter(LedgerIT::leads).findFirst(), Optional::isPresent)
                .orElseThrow();
        List<TarnNode> rest =
                Arrays.stream(masters).filter(master -> master != leader).toList();
        leader.kill();
        insertNote(rest.get(0), "b", true).ok();
        eventually().untilAsserted(() -> assertEquals("a,b", notes(rest.get(1))));

        rest.get(1).kill();
        eventually().until(() -> !leads(rest.get(0)));
        insertNote(rest.get(0), "refused", false).refused(503, "no master");
        insertNote(rest.get(0), "c", true).ok();
        leader.start();
        eventually().untilAsserted(() -> assertEquals("a,b,c", notes(leader)));
    }

    @Test
    void nodesJoinByHandOrLaterWithTheirDataAndWorkWhileTheMasterIsAway() {
        TarnNode master = NODES.create("master");
        TarnNode early = NODES.create("standalone").name("early");
        TarnNode manual = NODES.create("operator").name("manual");
        NodeExtension.startAll(master, early, manual);
        early.put("m", ROW).ok();

        master.post("connect dbms blockchain where type = sqlite").ok();
        master.post("create table ledger where dbms = blockchain").ok();
        String sync =
                "run blockchain sync where source = master and time = 30 seconds and dest = file and connection = "
                        + master.address();
        manual.post(sync).ok();
        String insert = "blockchain insert where policy = !p and local = true and master = " + master.address();
        manual.postBody(insert, "<p={\"cluster\": {\"id\": \"c1\", \"name\": \"by_hand\", \"company\": \"plant\"}}>")
                .ok();
        manual.postBody(
                        insert,
                        "<p={\"operator\": {\"id\": \"o1\", \"name\": \"manual\", \"cluster\": \"c1\", \"ip\": \"127.0.0.1\", \"port\": "
                                + manual.port() + "}}>")
                .ok();
        manual.post("run operator where policy = o1").ok();
        manual.put("m", Map.of("timestamp", "2026-03-01T10:00:00Z", "v", 2.5)).ok();
        early.post("blockchain seed from " + master.address()).ok();
        eventually()
                .untilAsserted(() ->
                        assertEquals(3.5, early.value("select sum(v) from m").asDouble()));
        eventually().untilAsserted(() -> assertEquals(2, manual.count("m")));
        assertEquals(
                "2",
                master.get("blockchain get operator bring.unique.count [*][member]")
                        .ok()
                        .text()
                        .strip());
        assertEquals(
                2,
                manual.get("get data nodes where table = m and format = json")
                        .ok()
                        .json()
                        .size());
        assertTrue(manual.get("get virtual tables").ok().text().contains("by_hand"));

        // The node's wait for a frozen master keeps it from saving its ledger before it dies.
        master.freeze();
        early.put("offline", ROW).ok();
        early.kill().start();
        assertEquals(2, early.count("m"));
        master.kill().start();
        eventually().untilAsserted(() -> assertEquals(1, manual.count("offline")));
    }
}
