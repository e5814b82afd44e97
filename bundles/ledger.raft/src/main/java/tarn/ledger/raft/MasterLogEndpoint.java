package tarn.ledger.raft;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.HttpListeners;
import tarn.api.http.Route;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSyncProtocol;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.api.ledger.LedgerSyncProtocol.SyncResponse;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.node.Activity;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.WorkDirectory;
import tarn.kit.Worker;
import tarn.kit.json.Json;

/**
 * Serves the masters' log on the peer port, and keeps this master's Raft replica running. The leader answers the nodes'
 * sync requests, and a follower relays them to it.
 */
@Component(
        immediate = true,
        service = {Endpoint.class, Activity.class})
public final class MasterLogEndpoint implements Endpoint, Activity {
    private static final String RELAYED = "tarn-relayed";
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(500);
    private static final Duration RELAY_TIMEOUT = Duration.ofSeconds(2);

    /** How long a sync request waits for an election, or for the replica to start, before it is refused. */
    private static final Duration ELECTION_WAIT = Duration.ofSeconds(2);

    private static final long ELECTION_POLL_MILLIS = 20;

    private final Launch launch;
    private final Home home;
    private final HttpListeners listeners;
    private final PeerClient peerClient;
    private final Ledger ledger;
    private final LedgerCompactor compactor;
    private final ChangeNotifier notifier;

    /** Sync requests wait for Raft's calls, which arrive at the same port, so they must not take all of its slots. */
    private final Semaphore syncPermits;

    private final Worker worker = new Worker("ledger-raft", this::supervise);
    private volatile @Nullable RaftSupervisor supervisor;
    private volatile String launchFailure = "";
    private boolean wasLeader;

    @Activate
    public MasterLogEndpoint(
            @Reference Launch launch,
            @Reference Home home,
            @Reference HttpListeners listeners,
            @Reference PeerClient peerClient,
            @Reference Ledger ledger,
            @Reference LedgerCompactor compactor) {
        this.compactor = compactor;
        this.ledger = ledger;
        this.launch = launch;
        this.home = home;
        this.listeners = listeners;
        this.peerClient = peerClient;
        this.notifier = new ChangeNotifier(peerClient);
        this.syncPermits = new Semaphore(Math.max(1, launch.requestLimit() / 2));
        worker.start();
    }

    @Deactivate
    void deactivate() throws IOException, InterruptedException {
        worker.close();
        stopReplica();
        notifier.close();
    }

    private synchronized Duration supervise() throws IOException {
        if (!worker.closed()) {
            Thread.currentThread().setContextClassLoader(getClass().getClassLoader());
            supervisor().supervise();
            notifyNodesIfElected();
        }
        return CHECK_INTERVAL;
    }

    private RaftSupervisor supervisor() throws IOException {
        RaftSupervisor current = supervisor;
        if (current == null) {
            try {
                MasterGroup group =
                        new MasterGroup(launch, listeners.networkKey().isPresent());
                Path logs = home.directory(WorkDirectory.DATABASES).resolve("raft");
                current = new RaftSupervisor(group, logs, peerClient, compactor, notifier::notifySubscribers);
            } catch (IOException | RuntimeException failure) {
                launchFailure =
                        TarnException.of("start the masters' log", failure).getMessage();
                throw failure;
            }
            supervisor = current;
        }
        return current;
    }

    private @Nullable RaftReplica replica() {
        return Optional.ofNullable(supervisor).flatMap(RaftSupervisor::replica).orElse(null);
    }

    /** A new leader has no subscribers. Without this, a node that polls rarely would learn of changes late. */
    private void notifyNodesIfElected() {
        RaftReplica running = replica();
        boolean leading = running != null && running.isLeader();
        if (leading && !wasLeader) {
            ledger.policies("*").forEach(policy -> policy.address().ifPresent(notifier::subscribe));
            notifier.notifySubscribers();
        }
        wasLeader = leading;
    }

    private synchronized void stopReplica() throws IOException {
        if (supervisor != null) {
            supervisor.close();
        }
    }

    @Override
    public List<Route> routes() {
        return List.of(
                Route.peer(LedgerSyncProtocol.SYNC_PATH, Right.WRITER),
                Route.peer(RaftReceiver.PATH_PREFIX + "*", Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (exchange.path().startsWith(RaftReceiver.PATH_PREFIX)) {
            receiveRaftCall(exchange);
            return;
        }
        SyncRequest request = Json.read(exchange.body(), SyncRequest.class);
        RaftLogFormat.requireReadable(request.version(), LedgerSyncProtocol.VERSION);
        if (!syncPermits.tryAcquire()) {
            throw new TarnException(
                    ErrorCode.BUSY, "The master is serving too many nodes at once. Raise its tarn.limit.requests.");
        }
        try {
            SyncResponse reply = serveSync(request, exchange.header(RELAYED).isEmpty());
            exchange.reply(200, Output.JSON, Map.of(), Json.toBytes(reply));
        } finally {
            syncPermits.release();
        }
    }

    private void receiveRaftCall(Exchange exchange) throws IOException {
        RaftReplica running = replica();
        if (running == null) {
            throw new TarnException(ErrorCode.BUSY, ("Its log is not open. " + String.join(" ", problems())).strip());
        }
        String leaderLog = exchange.header(RaftReceiver.LEADER_LOG).orElse("");
        byte[] reply = running.receiver()
                .receive(exchange.path(), leaderLog, exchange.body())
                .toByteArray();
        exchange.reply(200, "application/x-protobuf", Map.of(), reply);
    }

    private SyncResponse serveSync(SyncRequest request, boolean mayRelay) {
        long deadline = System.nanoTime() + ELECTION_WAIT.toNanos();
        do {
            RaftReplica running = replica();
            if (running != null && running.isLeader()) {
                if (!request.address().isEmpty()) {
                    notifier.subscribe(Address.parse(request.address()));
                }
                return running.serveSync(request);
            }
            Optional<Address> leader = running == null ? Optional.empty() : running.otherLeader();
            if (leader.isPresent() && mayRelay) {
                return relay(request, leader.get());
            }
        } while (mayRelay && System.nanoTime() - deadline < 0 && pause());
        List<String> problems = problems();
        throw problems.isEmpty()
                ? RaftReplica.noMajority(null)
                : new TarnException(ErrorCode.BUSY, String.join(" ", problems));
    }

    private static boolean pause() {
        try {
            Thread.sleep(ELECTION_POLL_MILLIS);
            return true;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private SyncResponse relay(SyncRequest request, Address leader) {
        PeerCall call = new PeerCall(
                leader,
                LedgerSyncProtocol.SYNC_PATH,
                PeerCall.NODE,
                Map.of(RELAYED, "true"),
                out -> out.write(Json.toBytes(request)),
                RELAY_TIMEOUT,
                new Cancellation());
        return peerClient.call(call, (headers, body) -> Json.read(body, SyncResponse.class));
    }

    @Override
    public List<State> states() {
        RaftReplica running = replica();
        String details = running == null
                ? String.join(" ", problems())
                : running.isLeader()
                        ? "Leader"
                        : running.otherLeader()
                                .map(leader -> "Following " + leader)
                                .orElse("No leader");
        return List.of(new State("Ledger Log", running != null, details));
    }

    @Override
    public Optional<String> waitingFor() {
        List<String> problems = problems();
        return replica() == null
                ? Optional.of("the masters' log" + (problems.isEmpty() ? "" : " (" + String.join(" ", problems) + ")"))
                : Optional.empty();
    }

    @Override
    public List<String> problems() {
        return Optional.ofNullable(supervisor)
                .map(RaftSupervisor::problems)
                .orElseGet(() -> launchFailure.isEmpty() ? List.of() : List.of(launchFailure));
    }
}
