package tarn.ingest.rest;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tarn.api.error.ErrorCode;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.NetworkTopology;
import tarn.api.load.BatchForwarder;
import tarn.api.load.BatchLoader;
import tarn.api.load.IngestRequest;
import tarn.api.load.RetryIdentity;
import tarn.kit.testing.FakeSwitchboard;

class PublisherEndpointTest {
    private static final String KEY = "0123456789abcdef".repeat(2);

    private final EndpointFixture fixture = new EndpointFixture();

    @Test
    void aBatchReachesTheIntakeWithItsKeyAndZone() throws IOException {
        fixture.call(
                endpoint(true),
                BatchForwarder.BATCH_PATH,
                Map.of(
                        "key",
                        KEY,
                        "dbms",
                        "plant",
                        "table",
                        "t",
                        "zone",
                        "Asia/Tokyo",
                        BatchForwarder.CLUSTER,
                        "ours"));
        assertEquals(
                List.of(new IngestRequest("plant", "t", false, "0", "0", ZoneId.of("Asia/Tokyo"), KEY)
                        .withRetry(RetryIdentity.ofKey(KEY))),
                fixture.requests);
    }

    @Test
    void aBatchWithoutAValidKeyIsRefused() {
        fixture.assertRefused(
                endpoint(true), BatchForwarder.BATCH_PATH, Map.of("key", "12"), ErrorCode.BAD_OPTION, "32 hex digits");
    }

    @Test
    void aBatchForAnotherClusterIsRefused() {
        fixture.assertRefused(
                endpoint(true),
                BatchForwarder.BATCH_PATH,
                Map.of("key", KEY, BatchForwarder.CLUSTER, "theirs"),
                ErrorCode.NOT_AVAILABLE,
                "theirs");
    }

    @Test
    void theReadinessCheckPassesOnlyWhileTheOperatorRuns() throws IOException {
        fixture.call(endpoint(true), BatchForwarder.READY_PATH, Map.of());
        fixture.assertRefused(
                endpoint(false), BatchForwarder.READY_PATH, Map.of(), ErrorCode.NOT_AVAILABLE, "no operator");
    }

    private PublisherEndpoint endpoint(boolean running) {
        BatchLoader loader = EndpointFixture.stub(BatchLoader.class, (proxy, method, arguments) -> running);
        NetworkTopology topology = EndpointFixture.stub(
                NetworkTopology.class,
                (proxy, method, arguments) -> Optional.of(new Cluster("ours", "plant", List.of())));
        return new PublisherEndpoint(
                new FakeSwitchboard().add(BatchLoader.class, loader), fixture.intake, loader, topology);
    }
}
