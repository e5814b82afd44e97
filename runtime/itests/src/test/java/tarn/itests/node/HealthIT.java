package tarn.itests.node;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.itests.harness.BundleJar;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Each test breaks the one node, and sees it recover. */
class HealthIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode node;

    @BeforeAll
    static void start() {
        node = NODES.create("standalone").start();
        node.put("m", "{\"v\": 1}").ok();
    }

    @ParameterizedTest
    @CsvSource({"tarn.operator", "tarn.store.columnar"})
    void healthNamesAStoppedBundleUntilItRunsAgain(String bundle) {
        String listed = node.post("gogo lb -s", node.asAdmin()).ok().text();
        Matcher line = Pattern.compile("(?m)^\\s*(\\d+)\\|.*" + bundle).matcher(listed);
        assertTrue(line.find(), listed);
        healthNamesWhatIsStoppedUntilItRunsAgain("gogo stop " + bundle, bundle, "gogo start " + line.group(1));
    }

    @ParameterizedTest
    @CsvSource({"exit operator, run operator, run operator", "exit tcp, peer port, run tcp server"})
    void healthNamesWhatIsStoppedUntilItRunsAgain(String stop, String named, String remedy) {
        health().ok();
        node.post(stop, node.asAdmin()).ok();
        health().refused(503, named);
        node.request("GET", "/health/live", "").ok();
        node.post(remedy, node.asAdmin()).ok();
        eventually().untilAsserted(() -> health().ok());
    }

    @Test
    void healthNamesAnUninstalledBundleThatTheRoleNeeds() {
        node.post("bundle uninstall tarn.ledger", node.asAdmin()).ok();
        eventually().untilAsserted(() -> health().refused(503, "tarn.ledger is missing"));
        node.post("bundle rollback tarn.ledger", node.asAdmin()).ok();
        eventually().untilAsserted(() -> health().ok());
    }

    @Test
    void getProcessesNamesTheProblemWhileGetStatusStillMeansStarted() {
        node.post("exit operator").ok();
        JsonNode processes = node.get("get processes where format = json").ok().json();
        assertTrue(processes.at("/Health/Details").asText().contains("run operator"), processes.toString());
        String status = node.get("get status where format=json").ok().text();
        assertFalse(status.matches(".*:\\s*(true|false|null).*"), "Python could not read " + status);
        node.post("run operator").ok();
        health().ok();
    }

    @Test
    void aBundleThatIsBeingReplacedIsNoProblem() {
        String[] admin = node.asAdmin();
        CompletableFuture<Void> updates = CompletableFuture.runAsync(() -> {
            for (String bundle : List.of("tarn.operator", "tarn.databases", "tarn.store.columnar", "tarn.intake")) {
                node.postBody(
                                "bundle update",
                                BundleJar.packaged(bundle).version("2.0.0").bytes(),
                                admin)
                        .ok();
            }
        });
        while (!updates.isDone()) {
            health().ok();
        }
        updates.join();
    }

    @Test
    void aFullDiskIsAProblemUntilThereIsRoom() {
        TarnNode small = NODES.create("publisher").smallDisk(32).start();
        small.request("GET", "/health", "").ok();
        small.disk().fill();
        small.request("GET", "/health", "").refused(503, "disk", "full");
        small.disk().free();
        small.request("GET", "/health", "").ok();
    }

    private static RestResponse health() {
        return node.request("GET", "/health", "");
    }
}
