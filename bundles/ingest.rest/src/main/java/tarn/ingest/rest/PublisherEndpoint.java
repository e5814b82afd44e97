package tarn.ingest.rest;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.NetworkTopology;
import tarn.api.load.BatchForwarder;
import tarn.api.load.BatchLoader;
import tarn.api.load.IngestRequest;
import tarn.api.load.RetryIdentity;
import tarn.api.load.RowIntake;
import tarn.api.wiring.Switchboard;
import tarn.kit.load.InputOptionsCodec;
import tarn.kit.load.LoadReplyEncoder;

/** Receives batches from publishers. Each batch has a key, so it loads once however often it is sent. */
@Component(immediate = true, service = Endpoint.class)
public final class PublisherEndpoint implements Endpoint {
    private static final List<Route> ROUTES = List.of(
            Route.peer(BatchForwarder.BATCH_PATH, Right.WRITER),
            Route.peer(BatchForwarder.FORMATTED_BATCH_PATH, Right.WRITER),
            Route.peer(BatchForwarder.READY_PATH, Right.WRITER));
    private static final Pattern BATCH_KEY = Pattern.compile("[0-9a-f]{32}");

    private final Switchboard switchboard;
    private final RowIntake intake;
    private final BatchLoader loader;
    private final NetworkTopology topology;

    @Activate
    public PublisherEndpoint(
            @Reference Switchboard switchboard,
            @Reference RowIntake intake,
            @Reference BatchLoader loader,
            @Reference NetworkTopology topology) {
        this.switchboard = switchboard;
        this.intake = intake;
        this.loader = loader;
        this.topology = topology;
    }

    @Override
    public List<Route> routes() {
        return ROUTES;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (!switchboard.provides(BatchLoader.class) || !loader.running()) {
            throw new TarnException(
                    ErrorCode.NOT_AVAILABLE,
                    "The node runs no operator. Start one there, or name another destination.");
        }
        Optional<String> requestedCluster = exchange.header(BatchForwarder.CLUSTER);
        if (requestedCluster.isPresent()
                && !requestedCluster.equals(topology.ownCluster().map(Cluster::id))) {
            throw new TarnException(
                    ErrorCode.NOT_AVAILABLE,
                    "The node is not an operator of the cluster " + requestedCluster.get()
                            + ". Start an operator of that cluster.");
        }
        if (!exchange.path().equals(BatchForwarder.READY_PATH)) {
            exchange.reply(
                    200,
                    Output.JSON,
                    Map.of(),
                    LoadReplyEncoder.encode(intake.ingest(readRequest(exchange), exchange.body())));
        }
    }

    private static IngestRequest readRequest(Exchange exchange) {
        String key = exchange.header("key").orElse("");
        if (!BATCH_KEY.matcher(key).matches()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "A batch needs a key of 32 hex digits. Send it through a publisher.");
        }
        return new IngestRequest(
                        exchange.header("dbms").orElse(""),
                        exchange.header("table").orElse(""),
                        exchange.header("streaming").map(Boolean::parseBoolean).orElse(false),
                        exchange.header("source").orElse(IngestRequest.NONE),
                        exchange.header("instructions").orElse(IngestRequest.NONE),
                        ZoneId.of(exchange.header("zone").orElse("UTC")),
                        key)
                // A publisher of an earlier release does not tell a retry from a repeat, so each is taken for a retry.
                .withRetry(exchange.header(RetryIdentity.HEADER)
                        .map(RetryIdentity::parse)
                        .orElse(RetryIdentity.ofKey(key)))
                .withInput(exchange.header(BatchForwarder.INPUT)
                        .map(InputOptionsCodec::decode)
                        .orElse(InputOptions.JSON));
    }
}
