package tarn.itests.home;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.MosquittoBroker;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;
import tarn.itests.harness.fault.HomeImage;

/** Copies of homes, started beside their originals and in their place. */
class CloneIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    @Test
    void aStartedBackupLeavesTheOriginalItsBrokerSessions() throws Exception {
        try (MosquittoBroker broker = new MosquittoBroker()) {
            TarnNode node = NODES.standalone();
            String client = "run msg client where broker = 127.0.0.1 and port = " + broker.port() + " %s and topic ="
                    + " (name = %s and dbms = plant and table = %<s and column.n.int = \"bring [n]\")";
            String named = client.formatted("and client_id = gateway", "named");
            node.post(client.formatted("", "generated")).ok();
            node.post(named).ok();
            node.post("backup node where dest = copy", node.asAdmin()).ok();
            Path backup = node.directory("bkup_dir").resolve("copy");
            node.stop();
            broker.publish("generated", "{\"n\":1}");
            broker.publish("named", "{\"n\":1}");

            TarnNode copy = NODES.create("standalone").flag("--home", backup).start();
            // As a start-up script would.
            copy.post(named).ok();
            eventually().until(() -> broker.log().split("Sending SUBACK", -1).length > 4);
            node.start();
            broker.publish("generated", "{\"n\":2}");
            broker.publish("named", "{\"n\":2}");
            for (String table : new String[] {"generated", "named"}) {
                eventually().untilAsserted(() -> assertEquals(2, node.count(table)));
                eventually().untilAsserted(() -> assertEquals(1, copy.count(table)));
            }
            assertFalse(broker.log().contains("already connected"), broker.log());
        }
    }

    @Test
    void aCopyWithRowsJoinsNoOtherClusterAndCanTakeTheOriginalsPlace() throws Exception {
        TarnNode master = NODES.create("master");
        TarnNode north = NODES.create("operator").name("north").cluster("north").master(master);
        NodeExtension.startAll(master, north);
        north.put("t", "{\"n\":1}").ok();
        String members = "blockchain get operator bring [*][member] separator = ,";
        String member = north.get(members).ok().text().strip();
        Path database = north.home().relativize(north.directory("dbms_dir").resolve("plant.dbms"));

        TarnNode clone = NODES.create("operator").name("south").cluster("south").master(master);
        try (HomeImage image = new HomeImage(north.stop())) {
            image.copyTo(clone);
        }
        assertEquals(2, clone.launch().awaitExit());
        assertTrue(clone.output().contains("cluster 'north'"), clone.output());
        // The archive would bring the rows back.
        Files.delete(clone.home().resolve(database));
        assertEquals(2, clone.launch().awaitExit());

        clone.name("north")
                .cluster("north")
                .flag("--port", north.port())
                .start()
                .put("t", "{\"n\":2}")
                .ok();
        eventually().untilAsserted(() -> assertEquals(2, clone.count("t")));
        String successor = clone.get(members).ok().text().strip();
        assertNotEquals(member, successor);
        assertFalse(successor.contains(","), successor);
        eventually()
                .untilAsserted(
                        () -> assertEquals(successor, master.get(members).text().strip()));
        String receipts = clone.sql(
                        "almgm", "format=json:list and stat=false", "select rows from tsd_info", "destination", "")
                .ok()
                .text();
        assertEquals(2, receipts.split("rows", -1).length - 1, receipts);
    }
}
