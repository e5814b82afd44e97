package tarn.itests.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.BundleJar;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;
import tarn.itests.harness.fault.WallClock;

/** A master through wipes, full disks, clock steps, updates and stops. */
class MasterRecoveryIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static RestResponse write(TarnNode node, String verb, String id, String text) {
        return node.postBody(
                "blockchain " + verb + " where policy = !p and local = false",
                "<p={\"note\": {\"id\": \"" + id + "\", \"text\": \"" + text + "\"}}>");
    }

    private static void awaitNotes(TarnNode node, String notes) {
        eventually()
                .untilAsserted(() -> assertEquals(
                        notes,
                        node.get(
                                        "blockchain get note where ledger = global bring.sort [*][id] : [*][text] separator = ,")
                                .ok()
                                .text()
                                .strip()));
    }

    @Test
    void aStaleCopyThatReachesAWipedMasterFirstUndoesNothing() throws IOException {
        TarnNode master = NODES.create("master");
        TarnNode stale = NODES.create("query").name("stale").master(master);
        TarnNode current = NODES.create("query").name("current").master(master);
        NodeExtension.startAll(master, stale, current);
        List.of("a", "b", "c")
                .forEach(id -> eventually()
                        .untilAsserted(() -> write(stale, "insert", id, "old").ok()));
        stale.post("exit blockchain sync").ok();
        awaitNotes(current, "a:old,b:old,c:old");
        current.post("blockchain drop policy where id = a and local = false").ok();
        for (int i = 0; i < 8; i++) {
            write(current, "update", "b", "x".repeat(300_000)).ok();
        }
        write(current, "update", "b", "new").ok();
        current.post("exit blockchain sync").ok();

        master.kill().wipe().start();
        stale.post("run blockchain sync").ok();
        awaitNotes(master, "a:old,b:old,c:old");
        current.post("run blockchain sync").ok();
        for (TarnNode node : List.of(master, stale, current)) {
            awaitNotes(node, "b:new,c:old");
        }
        assertEquals("1", master.get("blockchain get master bring.count").text().strip());

        // This node now falls behind the part of the log that is kept, and its own copy is damaged meanwhile.
        Path copy = stale.directory("anylog_dir").resolve("ledger.json");
        stale.stop();
        Files.writeString(copy, Files.readString(copy).replace("old", "odd"));
        current.post("blockchain drop policy where id = c").ok();
        for (int i = 0; i < 8; i++) {
            write(current, "update", "b", "x".repeat(300_000)).ok();
        }
        write(current, "update", "b", "last").ok();
        awaitNotes(stale.start(), "b:last");
        assertTrue(stale.log().contains("ledger.json is damaged"), stale.log());
    }

    @Test
    void aMasterWorksThroughClockStepsAndRecoversFromAFullDisk() {
        TarnNode master = NODES.create("master").steppableClock().smallDisk(200).start();
        for (Duration step : List.of(WallClock.YEAR, WallClock.YEAR.multipliedBy(-2))) {
            master.clock().step(step);
            write(master, "insert", "n", "inserted").ok();
            master.post("blockchain drop policy where id = n and local = false").ok();
        }
        write(master, "insert", "n", "kept").ok();

        write(master, "insert", "large", "x".repeat(300_000)).ok();
        master.disk().fill();
        assertNotEquals(
                200,
                master.post("blockchain update where policy = !p and local = false")
                        .status());
        eventually().until(() -> master.get("get processes").text().matches("(?s).*masters' log.*the disk is full.*"));
        master.disk().free();
        eventually().until(() -> write(master, "update", "n", "updated").status() == 200);
        master.post("blockchain drop policy where id = large").ok();
        awaitNotes(master, "n:updated");
    }

    @Test
    void raftFollowsThePeerPortsRulesAndLeavesACleanLog() throws IOException {
        TarnNode master = NODES.create("master").start();
        assertThrows(ConnectException.class, () -> new Socket("127.0.0.1", master.port() + 5).close());
        String[] admin = master.asAdmin();
        master.post("bundle update \"" + BundleJar.packagedFile("tarn.ledger.raft") + "\"", admin)
                .ok();
        eventually().untilAsserted(() -> write(master, "insert", "n", "after").ok());

        master.post("id add user where name = office and password = \"a long phrase\"", admin)
                .ok();
        HttpURLConnection vote = (HttpURLConnection) URI.create("http://" + master.address() + "/ledger/raft/vote")
                .toURL()
                .openConnection();
        vote.setRequestMethod("POST");
        assertEquals(403, vote.getResponseCode());
        vote.disconnect();

        master.stop();
        assertEquals(
                List.of(),
                (master.log() + master.output())
                        .lines()
                        .filter(line -> line.matches(".*(WARN|ERROR|SEVERE|Exception|NoClassDef).*"))
                        .toList());
    }
}
