package tarn.ledger.identity;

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
import tarn.api.net.PeerClient;
import tarn.api.node.Home;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.recovery.CommitRecords;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.Switchboard;
import tarn.kit.json.Json;
import tarn.kit.lifecycle.NodeExit;
import tarn.ledger.policy.PolicyTableName;

/** The {@link CloneEnvironment} of a running node. It also tells peers which member answers at this address. */
@Component(
        immediate = true,
        service = {NodeCloneEnvironment.class, Endpoint.class})
public final class NodeCloneEnvironment implements CloneEnvironment, Endpoint {
    private static final String PATH = "/member";
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(2);

    private final BundleContext context;
    private final Home home;
    private final Settings settings;
    private final Switchboard switchboard;
    private final DatabaseCatalog databases;
    private final CommitRecords records;
    private final PeerClient peerClient;
    private final String runId = UUID.randomUUID().toString();

    @Activate
    public NodeCloneEnvironment(
            BundleContext context,
            @Reference Home home,
            @Reference Settings settings,
            @Reference Switchboard switchboard,
            @Reference DatabaseCatalog databases,
            @Reference CommitRecords records,
            @Reference PeerClient peerClient) {
        this.context = context;
        this.home = home;
        this.settings = settings;
        this.switchboard = switchboard;
        this.databases = databases;
        this.records = records;
        this.peerClient = peerClient;
    }

    @Override
    public HomeFingerprint fingerprint() {
        Path marker = home.directory(WorkDirectory.KEYS).resolve(Home.IDENTITY_MARKER);
        // Kubernetes restarts a pod on any machine, with the same volume.
        boolean relocatable = System.getenv("KUBERNETES_SERVICE_HOST") != null;
        try {
            HomeFingerprint captured = HomeFingerprint.capture(marker, Path.of("/sys"));
            return relocatable ? new HomeFingerprint(captured.file(), "", Set.of()) : captured;
        } catch (IOException failure) {
            throw TarnException.of("read " + marker, failure);
        }
    }

    @Override
    public boolean holdsRows(Set<PolicyTableName> listed) {
        if (!switchboard.provides(DatabaseCatalog.class)) {
            return false;
        }
        Set<String> unchecked = listed.stream().map(PolicyTableName::dbms).collect(Collectors.toSet());
        for (Database database : databases.connected()) {
            try {
                // Rows whose file was deleted come back from the archive.
                if (!records.missing(database.name()).isEmpty()
                        || databases.tables(database.name()).stream()
                                .anyMatch(table -> hasRows(database.name(), table))) {
                    return true;
                }
                unchecked.remove(database.name());
            } catch (TarnException unavailable) {
                // The database stays unchecked, like a disconnected one, so its listed tables count as having rows.
            }
        }
        return !unchecked.isEmpty();
    }

    private boolean hasRows(String dbms, String table) {
        AtomicBoolean found = new AtomicBoolean();
        if (!databases.highWaterMarks(dbms, table).isEmpty()) {
            var oneRow = new Fragment.Select(List.of(Expr.column(Column.SYSTEM.get(0))), List.of(), 1);
            databases.scanIncludingHeldBack(dbms, new Fragment(table, null, oneRow), new Cancellation(), block -> {
                found.compareAndSet(false, block.rows() > 0);
                return !found.get();
            });
        }
        return found.get();
    }

    @Override
    public Optional<String> otherNodeAt(Address address) {
        try {
            var answer = peerClient.call(
                    PeerCall.of(address, PATH, new byte[0], CALL_TIMEOUT), (headers, body) -> Json.tree(body));
            return runId.equals(answer.path("run").asText())
                    ? Optional.empty()
                    : Optional.of(answer.path("member").asText());
        } catch (TarnException failure) {
            return failure.code() == ErrorCode.NOT_FOUND ? Optional.of(UNKNOWN_MEMBER) : Optional.empty();
        }
    }

    @Override
    public void refuseToRun(String reason) {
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
        exchange.reply(200, Output.JSON, Map.of(), Json.toBytes(Map.of("member", member, "run", runId)));
    }
}
