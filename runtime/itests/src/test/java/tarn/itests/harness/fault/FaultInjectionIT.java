package tarn.itests.harness.fault;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** A fault that does not reach the node would let every test of it pass. */
class FaultInjectionIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    @Test
    void clockStepsFullDisksAndImagesReachTheNode() throws IOException {
        TarnNode node =
                NODES.create("standalone").steppableClock().smallDisk(256).start();
        node.clock().step(WallClock.YEAR);
        node.put("t", Map.of("n", 1)).ok();
        String stamped = node.value("select insert_timestamp from t").asText();
        assertTrue(
                stamped.compareTo(
                                Instant.now().plus(WallClock.YEAR.dividedBy(2)).toString())
                        > 0,
                stamped);

        node.freeze();
        try (HomeImage image = new HomeImage(node)) {
            node.thaw();
            node.put("t", Map.of("n", 2)).ok();
            node.disk().fill();
            assertNotEquals(200, node.put("t", Map.of("n", 3)).status());
            node.disk().free();

            Object inode = Files.getAttribute(node.kill().home(), "unix:ino");
            image.restoreInPlace(node);
            assertEquals(inode, Files.getAttribute(node.home(), "unix:ino"));
            assertEquals(1, node.start().count("t"));
            image.copyTo(node.kill());
            assertNotEquals(inode, Files.getAttribute(node.home(), "unix:ino"));
        }
    }
}
