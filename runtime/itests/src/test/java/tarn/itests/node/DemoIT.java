package tarn.itests.node;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.LoopbackPorts;

class DemoIT {
    @Test
    void theDemoAnswersItsQueryAndItsSuggestionsAndLoadsOnlyOnce(@TempDir Path home) throws IOException {
        String[] demo = {"demo", "--home", home.toString(), "--port", "" + LoopbackPorts.freeBlock()};
        try (InteractiveProcess first = InteractiveProcess.piped(demo)) {
            first.expect("Loaded 25,920").expect("P1").expect("8640").expect("no terminal");
            assertEquals(0, first.type(suggestions(first) + "exit node\n").awaitExit());
            assertFalse(first.output().contains("Error"), first.output());
        }
        try (InteractiveProcess second = InteractiveProcess.piped(demo)) {
            second.expect("earlier run").expect("P1").expect("8640").expect("no terminal");
            List<ProcessHandle> children = second.handle().children().toList();
            assertEquals(1, children.size());
            second.handle().destroyForcibly();
            eventually().until(() -> hasEnded(children.get(0)));
        }
    }

    @Test
    void theNetworkDemoQueriesBothSitesAndItsNodesEndWithIt(@TempDir Path home) throws IOException {
        try (InteractiveProcess demo = InteractiveProcess.piped("demo", "--network", "--home", home.toString())) {
            demo.expect("max_temperature\n").expect("north").expect("south").expect("no terminal");
            demo.type(suggestions(demo)).expect("south@").expect("For a command's usage");
            List<ProcessHandle> children = demo.handle().children().toList();
            assertEquals(4, children.size());
            demo.handle().destroy();
            demo.awaitExit();
            assertTrue(children.stream().allMatch(DemoIT::hasEnded));
        }
    }

    private static String suggestions(InteractiveProcess demo) {
        String output = demo.output();
        int start = output.indexOf('\n', output.indexOf("What to try"));
        return output.substring(start, output.indexOf("\n\n", start) + 1);
    }

    /** An orphan counts as alive until it is reaped, which nothing in a container may do. By then it has no command. */
    private static boolean hasEnded(ProcessHandle process) {
        return !process.isAlive() || process.info().command().isEmpty();
    }
}
