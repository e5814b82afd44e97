package tarn.itests.update;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.BundleJar;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.RequestLoop;
import tarn.itests.harness.TarnNode;

class ExampleFunctionsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final Path JAR = Checkout.ROOT.resolve("runtime/example/target/tarn.example.jar");
    private static final String SELECT = "select rms(celsius) from oven where to_fahrenheit(celsius) < 100";

    @Test
    void aBundleAddsFunctionsToARunningNetworkAndIsUpdatedUnderLoad() {
        TarnNode master = NODES.create("master");
        TarnNode query = NODES.create("query").master(master);
        TarnNode site = NODES.create("operator").name("bakery").master(master);
        NodeExtension.startAll(master, query, site);
        site.put("oven", List.of(Map.of("celsius", 1), Map.of("celsius", 7), Map.of("celsius", 200)))
                .ok();
        NodeRestClient.eventually().ignoreExceptions().untilAsserted(() -> assertEquals(3, query.count("oven")));
        query.query(SELECT).refused(400, "to_fahrenheit");

        query.post("bundle install \"" + JAR + "\"", query.asAdmin()).ok();
        assertEquals(
                "rms(x)",
                query.get("get functions where name = rms and format = json")
                        .ok()
                        .json()
                        .at("/0/usage")
                        .asText());
        query.query(SELECT).refused(503, "bakery", "to_fahrenheit");

        site.post("bundle install \"" + JAR + "\"", site.asAdmin()).ok();
        try (RequestLoop queries =
                new RequestLoop(number -> assertEquals(5, query.value(SELECT).asDouble()), 2, Duration.ofMillis(5))) {
            for (TarnNode node : List.of(site, query)) {
                queries.awaitMore();
                node.postBody(
                                "bundle update",
                                BundleJar.read(JAR).version("2.0.0").bytes(),
                                node.asAdmin())
                        .ok();
                assertEquals("2.0.0", BundleJar.versionOn(node, "tarn.example"));
            }
            queries.awaitMore();
            assertEquals(List.of(), queries.failures());
        }
    }
}
