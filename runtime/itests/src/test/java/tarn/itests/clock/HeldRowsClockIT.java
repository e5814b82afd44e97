package tarn.itests.clock;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tarn.itests.harness.NodeRestClient.eventually;
import static tarn.itests.harness.fault.WallClock.YEAR;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** Streaming buffers and the archive while the wall clock steps by a year. */
class HeldRowsClockIT {
    @RegisterExtension
    final NodeExtension nodeExtension = new NodeExtension();

    @Test
    void stepsNeitherEndAHoldNorProlongIt() throws IOException {
        TarnNode node = nodeExtension.create("standalone").steppableClock().start();
        node.post("set buffer threshold where time = 1 hour and write_immediate = false")
                .ok();
        node.post("set buffer threshold where dbms = plant and table = brief and time = 1 second")
                .ok();
        node.stream("held", "{\"n\":1}").ok();

        for (Duration step : List.of(YEAR, YEAR.negated(), YEAR.negated())) {
            long shown = archivedFiles(node);
            node.stream("brief", "{\"n\":1}").ok();
            node.clock().step(step);
            eventually().until(() -> node.count("brief") == shown + 1 && archivedFiles(node) == shown + 1);
            assertEquals(0, node.count("held"));
        }

        node.stream("brief", "{\"n\":2}").ok();
        node.kill().clock().step(YEAR.negated());
        node.start();
        eventually().until(() -> node.count("brief") == 4 && archivedFiles(node) == 4);
        node.stop().clock().step(YEAR.multipliedBy(4));
        node.start();
        assertEquals(0, node.count("held"));
        node.post("flush buffers").ok();
        assertEquals(1, node.count("held"));

        // Pruning under a clock that is ahead must not excuse later batches from the archive.
        eventually().until(() -> archivedFiles(node) == 5);
        node.post("delete archive where days = 0").ok();
        node.clock().step(YEAR.negated());
        node.post("set buffer threshold where write_immediate = true").ok();
        node.stream("open", "{\"n\":1}").ok();
        node.kill().start();
        eventually().until(() -> archivedFiles(node) == 1);
    }

    @Test
    void replicasWhoseClocksDifferHoldRowsAlike() {
        TarnNode master = nodeExtension.create("master").start();
        TarnNode ahead = nodeExtension
                .create("operator")
                .cluster("site")
                .master(master)
                .steppableClock()
                .start();
        TarnNode behind =
                nodeExtension.create("operator").cluster("site").master(master).start();
        ahead.clock().step(YEAR);
        for (TarnNode node : List.of(ahead, behind)) {
            eventually()
                    .until(() -> node.put("probe", "{\"n\":1}")
                                    .ok()
                                    .json()
                                    .path("copies")
                                    .asInt()
                            == 2);
        }
        behind.post("set buffer threshold where time = 1 hour and write_immediate = false")
                .ok();
        ahead.post("set buffer threshold where time = 1 second and write_immediate = false")
                .ok();

        behind.stream("held", "{\"n\":1}").ok();
        ahead.stream("brief", "{\"n\":1}").ok();

        eventually().until(() -> behind.count("brief", "destination", "") == 1);
        assertEquals(0, ahead.count("held", "destination", ""));
    }

    private static long archivedFiles(TarnNode node) throws IOException {
        try (Stream<Path> files = Files.walk(node.directory("archive_dir"))) {
            return files.filter(Files::isRegularFile).count();
        }
    }
}
