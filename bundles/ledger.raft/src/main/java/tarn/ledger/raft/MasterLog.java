package tarn.ledger.raft;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Listeners;
import tarn.api.http.Route;
import tarn.api.ledger.Ledger;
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
    private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
    private static final Duration RELAY_TIMEOUT = Duration.ofSeconds(2);

    /** How long an offer waits for an election, or for the replica to start, before it is turned away. */
    private static final Duration ELECTION = Duration.ofSeconds(2);

    private static final long ELECTION_POLL_MILLIS = 20;

    private final Launch launch;
    private final Home home;
    private final Listeners listeners;
    private final Peers peers;
    private final Ledger ledger;
    private final Followers followers;
    private final Worker keeper = new Worker("ledger-raft", this::keepRunning);
    private volatile @Nullable Replica replica;
    private volatile String trouble = "";
    private boolean led;

    @Activate
    public MasterLog(
            @Reference Launch launch,
            @Reference Home home,
            @Reference Listeners listeners,
            @Reference Peers peers,
            @Reference Ledger ledger) {
        this.ledger = ledger;
        this.launch = launch;
        this.home = home;
        this.listeners = listeners;
        this.peers = peers;
        this.followers = new Followers(peers);
        keeper.start();
    }

    @Deactivate
    void deactivate() throws IOException, InterruptedException {
        keeper.close();
        stopReplica();
        followers.close();
    }

    private synchronized Duration keepRunning() throws IOException {
        Replica running = replica;
        if ((running == null || !running.alive()) && !keeper.closed()) {
            stopReplica();
            Thread.currentThread().setContextClassLoader(getClass().getClassLoader());
            try {
                Path directory = home.directory(WorkDirectory.DATABASES).resolve("raft");
                replica = new Replica(new MasterGroup(launch, listeners.networkKey()), directory, followers::tell);
            } catch (IOException | RuntimeException failure) {
                trouble = TarnException.of("start the masters' log", failure).getMessage();
                throw failure;
            }
        }
        greetOnTakingOver();
        return CHECK_EVERY;
    }

    /** A new leader knows no followers, and one that asks seldom would not hear of changes until it did. */
    private void greetOnTakingOver() {
        Replica running = replica;
        boolean leading = running != null && running.leading();
        if (leading && !led) {
            ledger.policies("*").forEach(policy -> policy.address().ifPresent(followers::add));
            followers.tell();
        }
        led = leading;
    }

    private synchronized void stopReplica() throws IOException {
        Replica running = replica;
        replica = null;
        if (running != null) {
            running.close();
        }
    }

    @Override
    public List<Route> routes() {
        return List.of(Route.peer(LedgerSync.SYNC_PATH, Right.WRITER));
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        Offer offer = EntryLog.read(exchange.body());
        News news = answer(offer, exchange.header(RELAYED).isEmpty());
        exchange.reply(200, Output.JSON, Map.of(), Json.bytes(news));
    }

    private News answer(Offer offer, boolean mayRelay) {
        long deadline = System.nanoTime() + ELECTION.toNanos();
        do {
            Replica running = replica;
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
        throw Replica.noMajority(null);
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
        Replica running = replica;
        String details = running == null
                ? trouble
                : running.leading()
                        ? "Leader"
                        : running.otherLeader()
                                .map(leader -> "Following " + leader)
                                .orElse("No leader");
        return List.of(new State("Ledger Log", running != null, details));
    }

    @Override
    public Optional<String> waitingFor() {
        return replica == null
                ? Optional.of("the masters' log" + (trouble.isEmpty() ? "" : " (" + trouble + ")"))
                : Optional.empty();
    }
}
