package tarn.itests.update;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.BundleJar.versionOn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.BundleJar;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

class RolloutIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode master;
    private static TarnNode first;
    private static TarnNode second;

    @BeforeAll
    static void start(@TempDir Path directory) {
        Path key = directory.resolve("network.key");
        ProcessResult.tarn("network-key", key.toString()).ok();
        master = NODES.create("master").flag("--network-key", key);
        first = NODES.create("operator").name("first").master(master).flag("--network-key", key);
        second = NODES.create("operator").name("second").master(master).flag("--network-key", key);
        NodeExtension.startAll(master, first, second);
    }

    @Test
    void everyOperatorGetsTheJarAndCanBeRolledBack() throws IOException {
        String operators = "blockchain get operator bring.ip_port";
        NodeRestClient.eventually().until(() -> master.get(operators).text().split(",", -1).length == 2);
        String original = versionOn(first, "tarn.operator");

        String report =
                rollOut(master, operators, "tarn.operator", "2.0.0").ok().text();
        for (TarnNode node : List.of(first, second)) {
            assertTrue(report.contains(node.address()), report);
            assertEquals("2.0.0", versionOn(node, "tarn.operator"));
        }

        master.post("run client (" + operators + ") bundle rollback operator", master.asAdmin())
                .ok();
        assertEquals(original, versionOn(second, "tarn.operator"));
    }

    @Test
    void theFirstFailureStopsIt() throws IOException {
        String destination = String.join(",", first.address(), master.address(), second.address());
        rollOut(second, destination, "tarn.intake", "2.0.0")
                .refused(
                        400,
                        first.address() + ": tarn.intake 2.0.0 replaced",
                        master.address() + ": Failed",
                        second.address() + ": Not tried");
        assertEquals("2.0.0", versionOn(first, "tarn.intake"));
        assertNotEquals("2.0.0", versionOn(second, "tarn.intake"));
    }

    @Test
    void itWaitsForANodeThatReopensItsPorts() throws IOException {
        rollOut(master, first.address(), "tarn.http", "2.0.0").ok();
        NodeRestClient.eventually().until(first::isReady);
        assertEquals("2.0.0", versionOn(first, "tarn.http"));
    }

    @Test
    void theNodeThatRunsItCanBeAmongItsTargets() throws IOException {
        rollOut(first, first.address() + "," + second.address(), "tarn.node", "2.0.0")
                .ok();
        assertEquals("2.0.0", versionOn(first, "tarn.node"));
        assertEquals("2.0.0", versionOn(second, "tarn.node"));
    }

    private static RestResponse rollOut(TarnNode from, String destination, String name, String version)
            throws IOException {
        Files.write(
                from.directory("prep_dir").resolve("x.jar"),
                BundleJar.packaged(name).version(version).bytes());
        return from.post("run client (" + destination + ") bundle update !prep_dir/x.jar", from.asAdmin());
    }
}
