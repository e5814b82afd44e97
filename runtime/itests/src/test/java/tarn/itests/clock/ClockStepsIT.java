package tarn.itests.clock;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;
import tarn.itests.harness.fault.WallClock;

/** Tasks and watched files go by the monotonic clock while the wall clock steps a year each way. */
class ClockStepsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    @Test
    void aStepNeitherRunsATaskEarlyNorDeletesAFileThatIsStillWritten() throws IOException {
        TarnNode node = NODES.create("standalone")
                .steppableClock()
                .env("TARN_WATCH_LINGER_SECONDS", "3600")
                .start();
        node.post("schedule time = 1 day and name = daily task get version").ok();
        node.post("schedule time = 0.1 seconds and name = quick task get version")
                .ok();
        eventually().until(() -> runs(node, "daily") == 1);
        Path hidden = node.directory("watch_dir").resolve(".new");
        Files.writeString(hidden, "{\"v\": 0}\n");
        // A second name lets the test go on writing to the file once the node has taken it.
        Files.createLink(hidden.resolveSibling("plant.log.json"), hidden);
        long rows = 1;
        for (int years : new int[] {1, -2, 1}) {
            awaitRows(node, rows);
            node.clock().step(WallClock.YEAR.multipliedBy(years));
            // Long enough for the node to look at the file again.
            long before = runs(node, "quick");
            eventually().until(() -> runs(node, "quick") > before + 14);
            Files.writeString(hidden, "{\"v\": 1}\n", StandardOpenOption.APPEND);
            rows++;
        }
        awaitRows(node, rows);
        assertEquals(1, runs(node, "daily"));
        node.request("GET", "/health", "").ok();
    }

    private static void awaitRows(TarnNode node, long rows) {
        eventually().untilAsserted(() -> assertEquals(rows, node.count("log")));
    }

    private static long runs(TarnNode node, String task) {
        return node.get("get scheduler where format = json")
                .ok()
                .json()
                .valueStream()
                .filter(row -> row.path("Name").asText().equals(task))
                .mapToLong(row -> row.path("Runs").asLong())
                .sum();
    }
}
