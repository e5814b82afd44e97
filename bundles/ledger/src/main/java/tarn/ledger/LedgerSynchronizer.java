package tarn.ledger;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;
import tarn.api.net.PeerClient;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;
import tarn.ledger.identity.NodeMembership;
import tarn.ledger.state.LocalLedger;
import tarn.ledger.state.LocalLedgerFiles;

/**
 * The background thread that updates the node's own policies, exchanges changes with the masters and saves the ledger.
 */
public final class LedgerSynchronizer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LedgerSynchronizer.class);
    private static final String KIND = "blockchain sync";
    private static final String KEY = "node";
    private static final Duration DEFAULT_POLL_INTERVAL = Duration.ofSeconds(1);
    private static final Duration ROUND_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration RETRY_DELAY = Duration.ofMillis(500);

    /** Changes that come in a burst, such as many new tables, share one save. */
    private static final Duration SAVE_INTERVAL = Duration.ofMillis(250);

    private final LocalLedger ledger;
    private final LocalLedgerFiles files;
    private final NodeMembership membership;
    private final MasterClient masterClient;
    private final SyncServices services;
    private final Worker worker = new Worker("ledger-sync", this::runRound);
    private volatile CompletableFuture<Boolean> nextRound = new CompletableFuture<>();
    private volatile String lastFailure = "";
    private volatile boolean firstRoundDone;
    private long lastSave = System.nanoTime() - SAVE_INTERVAL.toNanos();

    record SyncServices(
            Launch launch,
            Settings settings,
            HttpListeners listeners,
            PeerClient peerClient,
            Switchboard switchboard) {}

    LedgerSynchronizer(LocalLedger ledger, LocalLedgerFiles files, NodeMembership membership, SyncServices services) {
        this.ledger = ledger;
        this.files = files;
        this.membership = membership;
        this.services = services;
        this.masterClient = new MasterClient(ledger, services.peerClient());
    }

    void start() {
        worker.start();
    }

    void wake() {
        worker.wake();
    }

    /** Applies and saves {@code run blockchain sync}. If no masters are given, the current ones stay. */
    public void enable(List<Address> masters, Optional<Duration> poll) {
        if (!masters.isEmpty()
                && !services.launch().masters().isEmpty()
                && Collections.disjoint(masters, configuredMasters())) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "This node was started with --master " + Address.formatList(configuredMasters()) + ". To follow "
                            + Address.formatList(masters) + ", start it with that instead.");
        }
        Map<String, String> record = new HashMap<>(savedSettings());
        record.remove("stopped");
        if (!masters.isEmpty()) {
            record.put("masters", Address.formatList(masters));
        }
        poll.ifPresent(time -> record.put("millis", Long.toString(time.toMillis())));
        configure(record);
    }

    public void disable() {
        Map<String, String> record = new HashMap<>(savedSettings());
        record.put("stopped", "true");
        configure(record);
    }

    private void configure(Map<String, String> record) {
        services.settings().put(KIND, KEY, record);
        ledger.follow(configuredMasters());
        wake();
    }

    boolean isRunning() {
        return !ledger.masters().isEmpty() && !savedSettings().containsKey("stopped");
    }

    /** Why the masters cannot be reached; empty if they can. */
    public String lastFailure() {
        return lastFailure;
    }

    private Duration pollInterval() {
        return Optional.ofNullable(savedSettings().get("millis"))
                .map(Long::parseLong)
                .map(Duration::ofMillis)
                .orElse(DEFAULT_POLL_INTERVAL);
    }

    /** A node is ready once it has tried its masters. A single master must also have reached its own log. */
    boolean isReady() {
        return firstRoundDone && (lastFailure.isEmpty() || !isSingleMaster());
    }

    private boolean isSingleMaster() {
        return services.launch().role().equals("master")
                && services.launch().masters().size() < 2;
    }

    private Map<String, String> savedSettings() {
        return services.settings().find(KIND, KEY).orElse(Map.of());
    }

    private List<Address> configuredMasters() {
        if (isSingleMaster()) {
            return services.listeners().peer().map(List::of).orElseGet(ledger::masters);
        }
        return services.launch().masters().isEmpty()
                ? Optional.ofNullable(savedSettings().get("masters"))
                        .map(Address::parseList)
                        .orElse(List.of())
                : services.launch().masters();
    }

    /** Waits, for a few seconds at most, until a round that begins after this call has ended. */
    public void awaitRound() {
        CompletableFuture<Boolean> ended = nextRound.copy();
        wake();
        ended.completeOnTimeout(false, ROUND_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private Duration runRound() throws IOException, InterruptedException {
        services.switchboard().awaitStart();
        CompletableFuture<Boolean> ended = nextRound;
        nextRound = new CompletableFuture<>();
        try {
            ledger.follow(configuredMasters());
            membership.reconcile();
            Duration delay = !isRunning() || exchange() ? pollInterval() : RETRY_DELAY;
            boolean moreToSend = isRunning() && lastFailure.isEmpty() && ledger.pendingCount() > 0;
            if (System.nanoTime() - lastSave < SAVE_INTERVAL.toNanos()) {
                return moreToSend ? Duration.ZERO : SAVE_INTERVAL;
            }
            lastSave = System.nanoTime();
            files.save(ledger);
            return moreToSend ? Duration.ZERO : delay;
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.BUSY) {
                throw failure;
            }
            // A stopping node closes its listeners before its ledger.
            LOG.debug("The ledger is waiting for another bundle", failure);
            return RETRY_DELAY;
        } finally {
            firstRoundDone = true;
            ended.complete(true);
        }
    }

    private boolean exchange() {
        String before = lastFailure;
        try {
            masterClient.exchange(
                    ledger.masters(),
                    services.listeners().peer().map(Address::toString).orElse(""));
            lastFailure = "";
        } catch (TarnException failure) {
            lastFailure = failure.getMessage();
        }
        if (before.isEmpty() != lastFailure.isEmpty() && !worker.closed()) {
            LOG.info(
                    lastFailure.isEmpty() ? "The masters answer again{}" : "Working from the local ledger: {}",
                    lastFailure);
        }
        return lastFailure.isEmpty();
    }

    @Override
    public void close() throws IOException {
        worker.close();
        files.save(ledger);
    }
}
