package tarn.ledger;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.data.Column;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.api.node.Home;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.CommitRecords;
import tarn.api.store.Database;
import tarn.api.store.Databases;
import tarn.api.wiring.Switchboard;
import tarn.kit.Json;
import tarn.kit.NodeExit;

/** The checks on a running node. It also tells peers which member answers at this address. */
@Component(
        immediate = true,
        service = {NodeCloneChecks.class, Endpoint.class})
public final class NodeCloneChecks implements CloneChecks, Endpoint {
    private static final String PATH = "/member";
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final BundleContext context;
    private final Home home;
    private final Settings settings;
    private final Switchboard switchboard;
    private final Databases databases;
    private final CommitRecords records;
    private final Peers peers;
    private final String run = UUID.randomUUID().toString();

    @Activate
    public NodeCloneChecks(
            BundleContext context,
            @Reference Home home,
            @Reference Settings settings,
            @Reference Switchboard switchboard,
            @Reference Databases databases,
            @Reference CommitRecords records,
            @Reference Peers peers) {
        this.context = context;
        this.home = home;
        this.settings = settings;
        this.switchboard = switchboard;
        this.databases = databases;
        this.records = records;
        this.peers = peers;
    }

    @Override
    public HomeFingerprint fingerprint() {
        Path marker = home.directory(WorkDirectory.KEYS).resolve(Home.IDENTITY_MARKER);
        // Kubernetes restarts a pod on any machine, with the same volume.
        boolean roams = System.getenv("KUBERNETES_SERVICE_HOST") != null;
        try {
            HomeFingerprint taken = HomeFingerprint.take(marker, Path.of("/sys"));
            return roams ? new HomeFingerprint(taken.file(), "", Set.of()) : taken;
        } catch (IOException failure) {
            throw TarnException.of("read " + marker, failure);
        }
    }

    @Override
    public boolean holdsRows(Set<TableName> listed) {
        if (!switchboard.provides(Databases.class)) {
            return false;
        }
        Set<String> unasked = listed.stream().map(TableName::dbms).collect(Collectors.toSet());
        for (Database database : databases.connected()) {
            try {
                // Rows whose file was deleted come back from the archive.
                if (!records.missing(database.name()).isEmpty()
                        || databases.tables(database.name()).stream()
                                .anyMatch(table -> hasRows(database.name(), table))) {
                    return true;
                }
                unasked.remove(database.name());
            } catch (TarnException unavailable) {
                // The ledger's word stands for it, as for a database that is disconnected.
            }
        }
        return !unasked.isEmpty();
    }

    private boolean hasRows(String dbms, String table) {
        AtomicBoolean found = new AtomicBoolean();
        if (!databases.holdings(dbms, table).isEmpty()) {
            var oneRow = new Fragment.Select(List.of(Expr.column(Column.SYSTEM.get(0))), List.of(), 1);
            databases.scanStored(dbms, new Fragment(table, null, oneRow), new Cancellation(), block -> {
                found.compareAndSet(false, block.rows() > 0);
                return !found.get();
            });
        }
        return found.get();
    }

    @Override
    public Optional<String> otherNodeAt(Address address) {
        try {
            var answer =
                    peers.call(PeerCall.of(address, PATH, new byte[0], PATIENCE), (headers, body) -> Json.tree(body));
            return run.equals(answer.path("run").asText())
                    ? Optional.empty()
                    : Optional.of(answer.path("member").asText());
        } catch (TarnException failure) {
            return failure.code() == ErrorCode.NOT_FOUND ? Optional.of(UNTOLD) : Optional.empty();
        }
    }

    @Override
    public void refuse(String reason) {
        NodeExit.refuse(context, reason);
    }

    @Override
    public void restart() {
        NodeExit.restart(context);
    }

    @Override
    public void awaitStop() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(ErrorCode.CANCELLED, "The node is stopping.");
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.peer(PATH, Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        String member = HomeIdentity.savedMemberId(settings);
        exchange.reply(200, Output.JSON, Map.of(), Json.bytes(Map.of("member", member, "run", run)));
    }
}
