package tarn.itests.home;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.RequestLoop;
import tarn.itests.harness.TarnNode;

class BackupIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    @Test
    void aNodeStartedOnABackupHasEveryRowAcknowledgedBeforeIt() {
        TarnNode node = NODES.standalone();
        String[] admin = node.asAdmin();
        node.post("site = north").ok();
        node.post("connect dbms scratch where type = sqlite and memory = true").ok();
        node.post("set buffer threshold where dbms = plant and table = held and time = 1 hour and volume = 1MB"
                        + " and write_immediate = false")
                .ok();
        node.stream("held", "{\"n\":1}").ok();
        assertEquals(4, node.post("backup node where dest = !bkup_dir/copy").status() / 100);

        List<Integer> before;
        try (RequestLoop writes = new RequestLoop(3, n -> node.stream("t", "{\"n\":" + n + "}"))) {
            writes.awaitMore();
            before = writes.acknowledged();
            String reply = node.post("backup node where dest = !bkup_dir/copy", admin)
                    .ok()
                    .text();
            assertTrue(reply.contains("scratch"), reply);
            writes.awaitMore();
            assertEquals(List.of(), writes.failures());
        }
        node.post("backup node where dest = !bkup_dir/copy", admin).refused(400, "not empty");
        node.post("file copy !bkup_dir/copy/AnyLog-Network/anylog/admin.token !prep_dir/token")
                .refused(403, "backup");

        Path backup = node.directory("bkup_dir").resolve("copy");
        TarnNode copy = NODES.create("standalone").flag("--home", backup).start();
        List<Integer> stored = copy.rows("select n from t").stream()
                .map(row -> row.get(0).asInt())
                .toList();
        assertTrue(stored.containsAll(before), stored + " lacks some of " + before);
        assertEquals(Set.copyOf(stored).size(), stored.size());
        assertEquals(
                "north",
                copy.get("get dictionary where format=json").json().path("site").asText());
        copy.post("flush buffers").ok();
        NodeRestClient.eventually().untilAsserted(() -> assertEquals(1, copy.count("held")));
        assertFalse(copy.get("get error log").ok().text().contains("missing"));

        long original = node.count("t");
        copy.put("t", "{\"n\":-1}").ok();
        assertEquals(stored.size() + 1, copy.count("t"));
        assertEquals(original, node.count("t"));
    }
}
