package tarn.node.health;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class HealthCheckRunnerTest {
    @Test
    void aHungCheckIsReportedWithoutHidingTheOthersOrBeingStartedAgain() {
        CompletableFuture<List<String>> release = new CompletableFuture<>();
        AtomicInteger starts = new AtomicInteger();
        Map<String, Supplier<List<String>>> checks = new LinkedHashMap<>();
        checks.put("the store", () -> {
            starts.incrementAndGet();
            return release.join();
        });
        checks.put("the disk", () -> List.of("The disk is full."));
        try (HealthCheckRunner runner = new HealthCheckRunner(Duration.ZERO)) {
            String hung = runner.runChecks(checks).get(0);
            assertTrue(hung.startsWith("The health check of the store has had no answer"), hung);
            await().until(() -> starts.get() > 0 && runner.runChecks(checks).contains("The disk is full."));
            assertEquals(1, starts.get());

            release.complete(List.of());
            await().until(() -> runner.runChecks(checks).equals(List.of("The disk is full.")));
        } finally {
            release.complete(List.of());
        }
    }
}
