package tarn.itests.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.MosquittoBroker;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RequiredPrograms;
import tarn.itests.harness.TarnNode;

/**
 * Runs the examples in docs/. {@link ManualExample} says which blocks those are, and how to mark one that cannot run.
 */
class ManualIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final Path DOCS = Checkout.ROOT.resolve("docs");
    /** Generated or measured by other means. */
    private static final List<String> LEFT_OUT = List.of("commands.md", "performance.md");
    /** These start nodes of their own, but for the console's page, which moves the work directories and so is last. */
    private static final List<String> APART =
            List.of("console.md", "network.md", "publisher.md", "high-availability.md", "security.md");

    @TempDir
    Path directory;

    private ExampleRunner exampleRunner;

    @BeforeEach
    void sitDown() {
        Stream.of("curl", "mosquitto_pub").forEach(RequiredPrograms::require);
        exampleRunner = new ExampleRunner(NODES, directory);
    }

    @Test
    void theExamplesForOneNodeRunAndTheirRowsArrive() throws IOException, MqttException {
        exampleRunner.follow(new ManualExample("README.md", "sh", "tarn run", ""));
        TarnNode node = exampleRunner.node();
        loadTheTablesThatExamplesAssume(node);
        writeAnAnyLogArchive();
        try (MosquittoBroker broker = new MosquittoBroker();
                Stream<Path> files = Files.list(DOCS)) {
            exampleRunner.replacePort(1883, broker.port());
            follow(files.map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(".md") && !APART.contains(name) && !LEFT_OUT.contains(name))
                    .sorted()
                    .toArray(String[]::new));

            assertEquals(2, node.count("tank"), "rows from curl and Node-RED");
            assertEquals(
                    "[{\"timestamp\":\"2026-03-01 10:00:10.000000\",\"tags_host\":\"gateway\"}]",
                    node.sql(
                                    "hosts",
                                    "format=json:list and stat=false",
                                    "select timestamp, tags_host from cpu where fields_usage_idle = 96")
                            .json()
                            .toString());
            eventually().ignoreExceptions().untilAsserted(() -> assertEquals(1, node.count("levels"), "rows by MQTT"));
            eventually().ignoreExceptions().untilAsserted(() -> assertEquals(2, node.count("archived")));
            assertEquals(
                    0,
                    node.get("get refused rows where format=json").ok().json().size());
            follow("console.md");
        }
    }

    @Test
    void theExamplesForANetworkRun() throws IOException {
        List<ManualExample> network = ManualExample.of(DOCS.resolve("network.md"));
        exampleRunner.follow(network.get(0));
        loadTheTablesThatExamplesAssume(exampleRunner.node());
        loadTheTablesThatExamplesAssume(exampleRunner.nodeAt(32_158));
        follow("publisher.md");
        eventually().until(() -> exampleRunner.node().count("readings") == 3);
        follow(network.subList(1, network.size()));
    }

    @Test
    void theExampleOfReplicasFormsOneCluster() throws IOException {
        follow("high-availability.md");
        eventually()
                .until(() -> exampleRunner
                                .node()
                                .get("get cluster info where format=json")
                                .ok()
                                .json()
                                .get("members")
                                .size()
                        == 2);
    }

    @Test
    void theExampleOfOpeningANodeUpRuns() throws IOException {
        follow("security.md");
    }

    private void follow(String... pages) throws IOException {
        List<ManualExample> examples = new ArrayList<>();
        for (String page : pages) {
            examples.addAll(ManualExample.of(DOCS.resolve(page)));
        }
        follow(examples);
    }

    private void follow(List<ManualExample> examples) {
        assertFalse(examples.isEmpty());
        assertAll(examples.stream()
                .<Executable>map(example -> () -> assertAll(example.toString(), () -> exampleRunner.follow(example))));
    }

    private static void loadTheTablesThatExamplesAssume(TarnNode node) {
        String row = """
                {"timestamp": "2026-03-01T10:00:00Z", "site": "north", "device": "pump1", "pump": "P1", "value": 1.5, "flow": 130}
                """;
        for (String table : List.of("readings", "pressure", "pumps", "m")) {
            node.put(table, row).ok();
        }
    }

    private void writeAnAnyLogArchive() throws IOException {
        Path day = Files.createDirectories(directory.resolve("anylog/AnyLog-Network/data/archive/26/03/01"));
        String name = "plant.archived.0.0123456789abcdef0123456789abcdef.0.57.12.260301100500.json.gz";
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(day.resolve(name)))) {
            out.write("""
                    {"timestamp": "2026-03-01T10:00:00.000000Z", "value": 1}
                    {"timestamp": "2026-03-01T10:01:00.000000Z", "value": 2}
                    """.getBytes(UTF_8));
        }
    }
}
