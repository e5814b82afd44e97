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
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Listeners;
import tarn.api.net.Address;
import tarn.api.net.Peers;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** The background thread that keeps the copy current, saved and true to this node. */
final class Synchronizer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Synchronizer.class);
    private static final String KIND = "blockchain sync";
    private static final String KEY = "node";
    private static final Duration POLL = Duration.ofSeconds(1);
    private static final Duration ROUND = Duration.ofSeconds(5);
    private static final Duration RETRY = Duration.ofMillis(500);

    /** Changes that come in a burst, such as many new tables, share one save. */
    private static final Duration SAVE_EVERY = Duration.ofMillis(250);

    private final Copy copy;
    private final CopyFiles files;
    private final Membership membership;
    private final MasterLink link;
    private final Surroundings node;
    private final Worker worker = new Worker("ledger-sync", this::round);
    private volatile CompletableFuture<Boolean> nextRound = new CompletableFuture<>();
    private volatile String trouble = "";
    private volatile boolean tried;
    private long lastSave = System.nanoTime() - SAVE_EVERY.toNanos();

    /** The services that synchronising needs. */
    record Surroundings(Launch launch, Settings settings, Listeners listeners, Peers peers, Switchboard switchboard) {}

    Synchronizer(Copy copy, CopyFiles files, Membership membership, Surroundings node) {
        this.copy = copy;
        this.files = files;
        this.membership = membership;
        this.node = node;
        this.link = new MasterLink(copy, node.peers());
    }

    void start() {
        worker.start();
    }

    void wake() {
        worker.wake();
    }

    /** Saves {@code run blockchain sync}. With no masters given, those of the flags stand. */
    void run(List<Address> masters, Optional<Duration> poll) {
        if (!masters.isEmpty() && !node.launch().masters().isEmpty() && Collections.disjoint(masters, masters())) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "This node was started with --master " + list(masters()) + ". To follow " + list(masters)
                            + ", start it with that instead.");
        }
        Map<String, String> record = new HashMap<>(saved());
        record.remove("stopped");
        if (!masters.isEmpty()) {
            record.put("masters", list(masters));
        }
        poll.ifPresent(time -> record.put("millis", Long.toString(time.toMillis())));
        configure(record);
    }

    void exit() {
        Map<String, String> record = new HashMap<>(saved());
        record.put("stopped", "true");
        configure(record);
    }

    private void configure(Map<String, String> record) {
        node.settings().put(KIND, KEY, record);
        copy.follow(masters());
        wake();
    }

    boolean running() {
        return !copy.masters().isEmpty() && !saved().containsKey("stopped");
    }

    /** Why the masters cannot be reached; empty if they can. */
    String trouble() {
        return trouble;
    }

    Duration poll() {
        return Optional.ofNullable(saved().get("millis"))
                .map(Long::parseLong)
                .map(Duration::ofMillis)
                .orElse(POLL);
    }

    /** A node is ready once it has tried its masters. A lone master must also have answered itself. */
    boolean settled() {
        return tried && (trouble.isEmpty() || !loneMaster());
    }

    private boolean loneMaster() {
        return node.launch().role().equals("master") && node.launch().masters().size() < 2;
    }

    private Map<String, String> saved() {
        return node.settings().find(KIND, KEY).orElse(Map.of());
    }

    private List<Address> masters() {
        if (loneMaster()) {
            return node.listeners().peer().map(List::of).orElseGet(copy::masters);
        }
        return node.launch().masters().isEmpty()
                ? Optional.ofNullable(saved().get("masters"))
                        .map(Address::parseList)
                        .orElse(List.of())
                : node.launch().masters();
    }

    /** Waits, for a few seconds at most, until a round that begins after this call has ended. */
    void awaitRound() {
        CompletableFuture<Boolean> ended = nextRound.copy();
        wake();
        ended.completeOnTimeout(false, ROUND.toMillis(), TimeUnit.MILLISECONDS).join();
    }

    private Duration round() throws IOException, InterruptedException {
        node.switchboard().awaitStart();
        CompletableFuture<Boolean> ended = nextRound;
        nextRound = new CompletableFuture<>();
        try {
            copy.follow(masters());
            membership.keepTrue();
            Duration rest = !running() || exchange() ? poll() : RETRY;
            boolean moreToOffer = running() && trouble.isEmpty() && copy.pendingCount() > 0;
            if (System.nanoTime() - lastSave < SAVE_EVERY.toNanos()) {
                return moreToOffer ? Duration.ZERO : SAVE_EVERY;
            }
            lastSave = System.nanoTime();
            files.save(copy);
            return moreToOffer ? Duration.ZERO : rest;
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.BUSY) {
                throw failure;
            }
            // A stopping node closes its listeners before its ledger.
            LOG.debug("The ledger waits for another bundle", failure);
            return RETRY;
        } finally {
            tried = true;
            ended.complete(true);
        }
    }

    private boolean exchange() {
        String before = trouble;
        try {
            link.exchange(
                    copy.masters(),
                    node.listeners().peer().map(Address::toString).orElse(""));
            trouble = "";
        } catch (TarnException failure) {
            trouble = failure.getMessage();
        }
        if (before.isEmpty() != trouble.isEmpty() && !worker.closed()) {
            LOG.info(trouble.isEmpty() ? "The masters answer again{}" : "Working from the local ledger: {}", trouble);
        }
        return trouble.isEmpty();
    }

    static String list(List<Address> addresses) {
        return addresses.stream().map(Address::toString).collect(Collectors.joining(","));
    }

    @Override
    public void close() throws IOException {
        worker.close();
        files.save(copy);
    }
}
