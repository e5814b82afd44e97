package tarn.http;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Right;
import tarn.api.http.Route;

class ProbesTest {
    private static final int SLOTS = 4;

    @Test
    void healthNamesTheProblemsWhileLivenessIgnoresThem(@TempDir Path home) throws IOException {
        try (Rig rig = new Rig(home)) {
            rig.problems = List.of("The disk is full.");
            rig.call("GET /health").refused(503, "The disk is full.");
            rig.call("GET /health/live").ok();
            rig.problems = List.of();
            rig.call("GET /health").ok();
        }
    }

    @Test
    void stalledWritersNeitherFailTheProbesNorKeepOthersOut(@TempDir Path home) throws Exception {
        CountDownLatch reading = new CountDownLatch(SLOTS);
        List<Client> stalled = new ArrayList<>();
        try (Rig rig = new Rig(home, "limit.requests", "" + SLOTS)) {
            rig.serve(Route.rest("PUT", "/", Right.READER), exchange -> {
                reading.countDown();
                exchange.body().readAllBytes();
            });
            for (int i = 0; i < SLOTS; i++) {
                stalled.add(rig.rest().send("PUT /", new byte[1], "Content-Length: 1000"));
            }
            reading.await();
            rig.call("GET /health/live").ok();
            rig.call("GET /health").ok();
            await().until(() -> rig.call("GET /", "command: get status").status() == 200);
        } finally {
            for (Client client : stalled) {
                client.close();
            }
        }
    }

    @Test
    void idleConnectionsGiveWayToAProbe(@TempDir Path home) throws IOException {
        List<Client> idle = new ArrayList<>();
        try (Rig rig = new Rig(home, "limit.requests", "" + SLOTS, "limit.connections", "8")) {
            for (int i = 0; i < 100; i++) {
                idle.add(rig.rest());
            }
            rig.call("GET /health/live").ok();
        } finally {
            for (Client client : idle) {
                client.close();
            }
        }
    }
}
