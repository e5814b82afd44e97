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
import tarn.api.http.Listeners;
import tarn.api.http.Route;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSync;
import tarn.api.ledger.LedgerSync.News;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.api.node.Activity;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.WorkDirectory;
import tarn.kit.Json;
import tarn.kit.Worker;

/** A master's part: keeps its replica of the log running, and answers the nodes, through the leader. */
@Component(
        immediate = true,
        service = {Endpoint.class, Activity.class})
public final class MasterLog implements Endpoint, Activity {
    private static final String RELAYED = "tarn-relayed";
    private static final Duration CHECK_EVERY = Duration.ofMillis(500);
    private static final Duration RELAY_TIMEOUT = Duration.ofSeconds(2);

    /** How long an offer waits for an election, or for the replica to start, before it is turned away. */
    private static final Duration ELECTION = Duration.ofSeconds(2);

    private static final long ELECTION_POLL_MILLIS = 20;

    private final Launch launch;
    private final Home home;
    private final Listeners listeners;
    private final Peers peers;
    private final Ledger ledger;
    private final LedgerCompactor compactor;
    private final Followers followers;

    /** Offers wait for Raft's calls, which come in at the same port, so they must leave those some of its places. */
    private final Semaphore offerPlaces;

    private final Worker worker = new Worker("ledger-raft", this::keepRunning);
    private volatile @Nullable ReplicaKeeper keeper;
    private volatile String badLaunch = "";
    private boolean led;

    @Activate
    public MasterLog(
            @Reference Launch launch,
            @Reference Home home,
            @Reference Listeners listeners,
            @Reference Peers peers,
            @Reference Ledger ledger,
            @Reference LedgerCompactor compactor) {
        this.compactor = compactor;
        this.ledger = ledger;
        this.launch = launch;
        this.home = home;
        this.listeners = listeners;
        this.peers = peers;
        this.followers = new Followers(peers);
        this.offerPlaces = new Semaphore(Math.max(1, launch.requestLimit() / 2));
        worker.start();
    }

    @Deactivate
    void deactivate() throws IOException, InterruptedException {
        worker.close();
        stopReplica();
        followers.close();
    }

    private synchronized Duration keepRunning() throws IOException {
        if (!worker.closed()) {
            Thread.currentThread().setContextClassLoader(getClass().getClassLoader());
            keeper().tend();
            greetOnTakingOver();
        }
        return CHECK_EVERY;
    }

    private ReplicaKeeper keeper() throws IOException {
        ReplicaKeeper made = keeper;
        if (made == null) {
            try {
                MasterGroup group =
                        new MasterGroup(launch, listeners.networkKey().isPresent());
                Path logs = home.directory(WorkDirectory.DATABASES).resolve("raft");
                made = new ReplicaKeeper(group, logs, peers, compactor, followers::tell);
            } catch (IOException | RuntimeException failure) {
                badLaunch = TarnException.of("start the masters' log", failure).getMessage();
                throw failure;
            }
            keeper = made;
        }
        return made;
    }

    private @Nullable Replica replica() {
        return Optional.ofNullable(keeper).flatMap(ReplicaKeeper::replica).orElse(null);
    }

    /** A new leader knows no followers, and one that asks seldom would not hear of changes until it did. */
    private void greetOnTakingOver() {
        Replica running = replica();
        boolean leading = running != null && running.leading();
        if (leading && !led) {
            ledger.policies("*").forEach(policy -> policy.address().ifPresent(followers::add));
            followers.tell();
        }
        led = leading;
    }

    private synchronized void stopReplica() throws IOException {
        if (keeper != null) {
            keeper.close();
        }
    }

    @Override
    public List<Route> routes() {
        return List.of(
                Route.peer(LedgerSync.SYNC_PATH, Right.WRITER), Route.peer(RaftReceiver.PATHS + "*", Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (exchange.path().startsWith(RaftReceiver.PATHS)) {
            receive(exchange);
            return;
        }
        Offer offer = Json.read(exchange.body(), Offer.class);
        LogFormat.requireReadable(offer.version(), LedgerSync.VERSION);
        if (!offerPlaces.tryAcquire()) {
            throw new TarnException(
                    ErrorCode.BUSY, "The master is serving too many nodes at once. Raise its tarn.limit.requests.");
        }
        try {
            News news = answer(offer, exchange.header(RELAYED).isEmpty());
            exchange.reply(200, Output.JSON, Map.of(), Json.bytes(news));
        } finally {
            offerPlaces.release();
        }
    }

    private void receive(Exchange exchange) throws IOException {
        Replica running = replica();
        if (running == null) {
            throw new TarnException(ErrorCode.BUSY, ("Its log is not open. " + String.join(" ", problems())).strip());
        }
        String leaderLog = exchange.header(RaftReceiver.LEADER_LOG).orElse("");
        byte[] reply = running.receiver()
                .receive(exchange.path(), leaderLog, exchange.body())
                .toByteArray();
        exchange.reply(200, "application/x-protobuf", Map.of(), reply);
    }

    private News answer(Offer offer, boolean mayRelay) {
        long deadline = System.nanoTime() + ELECTION.toNanos();
        do {
            Replica running = replica();
            if (running != null && running.leading()) {
                if (!offer.address().isEmpty()) {
                    followers.add(Address.parse(offer.address()));
                }
                return running.answer(offer);
            }
            Optional<Address> leader = running == null ? Optional.empty() : running.otherLeader();
            if (leader.isPresent() && mayRelay) {
                return relay(offer, leader.get());
            }
        } while (mayRelay && System.nanoTime() - deadline < 0 && pause());
        List<String> problems = problems();
        throw problems.isEmpty()
                ? Replica.noMajority(null)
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

    private News relay(Offer offer, Address leader) {
        PeerCall call = new PeerCall(
                leader,
                LedgerSync.SYNC_PATH,
                PeerCall.NODE,
                Map.of(RELAYED, "true"),
                out -> out.write(Json.bytes(offer)),
                RELAY_TIMEOUT,
                new Cancellation());
        return peers.call(call, (headers, body) -> Json.read(body, News.class));
    }

    @Override
    public List<State> states() {
        Replica running = replica();
        String details = running == null
                ? String.join(" ", problems())
                : running.leading()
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
        return Optional.ofNullable(keeper)
                .map(ReplicaKeeper::problems)
                .orElseGet(() -> badLaunch.isEmpty() ? List.of() : List.of(badLaunch));
    }
}
