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
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Topology;
import tarn.api.load.Delivery;
import tarn.api.load.Forwarder;
import tarn.api.load.Intake;
import tarn.api.load.Loader;
import tarn.api.wiring.Switchboard;
import tarn.kit.Outcomes;

/** Takes batches from publishers. Each has a key, under which it loads once however often it is sent. */
@Component(immediate = true, service = Endpoint.class)
public final class PublisherEndpoint implements Endpoint {
    private static final List<Route> ROUTES =
            List.of(Route.peer(Forwarder.BATCH_PATH, Right.WRITER), Route.peer(Forwarder.READY_PATH, Right.WRITER));
    private static final Pattern KEY = Pattern.compile("[0-9a-f]{32}");

    private final Switchboard switchboard;
    private final Intake intake;
    private final Loader loader;
    private final Topology topology;

    @Activate
    public PublisherEndpoint(
            @Reference Switchboard switchboard,
            @Reference Intake intake,
            @Reference Loader loader,
            @Reference Topology topology) {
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
        if (!switchboard.provides(Loader.class) || !loader.running()) {
            throw new TarnException(
                    ErrorCode.NOT_AVAILABLE,
                    "The node runs no operator. Start one there, or name another destination.");
        }
        Optional<String> meant = exchange.header(Forwarder.CLUSTER);
        if (meant.isPresent() && !meant.equals(topology.ownCluster().map(Cluster::id))) {
            throw new TarnException(
                    ErrorCode.NOT_AVAILABLE,
                    "The node is not an operator of the cluster " + meant.get() + ". Bring a member of that one back.");
        }
        if (exchange.path().equals(Forwarder.BATCH_PATH)) {
            exchange.reply(
                    200, Output.JSON, Map.of(), Outcomes.reply(intake.accept(delivery(exchange), exchange.body())));
        }
    }

    private static Delivery delivery(Exchange exchange) {
        String key = exchange.header("key").orElse("");
        if (!KEY.matcher(key).matches()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION, "A batch needs a key of 32 hex digits. Send it by a publisher.");
        }
        return new Delivery(
                exchange.header("dbms").orElse(""),
                exchange.header("table").orElse(""),
                exchange.header("streaming").map(Boolean::parseBoolean).orElse(false),
                exchange.header("source").orElse(Delivery.NONE),
                exchange.header("instructions").orElse(Delivery.NONE),
                ZoneId.of(exchange.header("zone").orElse("UTC")),
                key);
    }
}
