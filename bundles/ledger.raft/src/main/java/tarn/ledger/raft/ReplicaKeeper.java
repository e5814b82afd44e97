package tarn.ledger.raft;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.net.Peers;

/** Keeps this master's replica running, through full disks, damage and forks. One thread tends it. */
final class ReplicaKeeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaKeeper.class);

    /** A log that fails this often in a row, on a disk that can be written, is taken to be damaged. */
    private static final int FAILURES_OF_DAMAGE = 3;

    /** Longer than an election takes. */
    private static final Duration LEADERLESS = Duration.ofSeconds(5);

    private static final Duration PROBE_EVERY = Duration.ofSeconds(15);

    private final MasterGroup group;
    private final LogDirectory directory;
    private final Peers peers;
    private final LedgerCompactor compactor;
    private final Runnable onGrowth;
    private volatile @Nullable Replica replica;
    private volatile String trouble = "";
    private volatile long lastLed = System.nanoTime();
    private long lastProbe = System.nanoTime();
    private int failures;

    ReplicaKeeper(MasterGroup group, Path logs, Peers peers, LedgerCompactor compactor, Runnable onGrowth) {
        this.group = group;
        this.directory = new LogDirectory(logs.resolve(group.id().getUuid().toString()));
        this.peers = peers;
        this.compactor = compactor;
        this.onGrowth = onGrowth;
    }

    Optional<Replica> replica() {
        return Optional.ofNullable(replica);
    }

    /** What keeps this master from its work. */
    List<String> problems() {
        Replica running = replica;
        if (running == null) {
            return trouble.isEmpty() ? List.of() : List.of(trouble);
        }
        if (running.hasLeader() || System.nanoTime() - lastLed < LEADERLESS.toNanos()) {
            return List.of();
        }
        return List.of((Replica.NO_MAJORITY + " " + String.join(" ", running.troubles())).strip());
    }

    void tend() throws IOException {
        Replica running = replica;
        if (running != null && running.forked()) {
            close();
            setAside("differs from the leader's, as it can when other masters were wiped or restored");
        } else if (running != null && !running.alive()) {
            fail(running.failure().orElseGet(() -> new IOException("Ratis has closed it")));
        } else if (running != null) {
            look(running);
        }
        if (replica == null) {
            start();
        }
    }

    private void look(Replica running) throws IOException {
        long now = System.nanoTime();
        if (running.hasLeader()) {
            lastLed = now;
            failures = 0;
        } else if (now - lastLed > LEADERLESS.toNanos() && now - lastProbe > PROBE_EVERY.toNanos()) {
            // An election fails without a word when the vote cannot be written.
            probe();
        }
    }

    private void start() throws IOException {
        probe();
        if (failures >= FAILURES_OF_DAMAGE) {
            setAside("is damaged (" + trouble + ")");
        }
        try {
            replica = new Replica(group, directory.path(), peers, new LedgerStateMachine(compactor, onGrowth));
            lastLed = System.nanoTime();
        } catch (IOException | RuntimeException failure) {
            fail(failure);
        }
    }

    private void probe() throws IOException {
        lastProbe = System.nanoTime();
        try {
            directory.probe();
        } catch (IOException unwritable) {
            trouble = TarnException.of("write the masters' log in " + directory.path(), unwritable)
                    .getMessage();
            failures = 0;
            close();
            throw unwritable;
        }
    }

    private void fail(Throwable failure) throws IOException {
        List<Throwable> causes = Stream.iterate(failure, cause -> cause != null, Throwable::getCause)
                .toList();
        Throwable root = causes.get(causes.size() - 1);
        boolean newer = root instanceof TarnException known && known.code() == ErrorCode.NEWER_FORMAT;
        failures = newer || root instanceof OutOfMemoryError ? 0 : failures + 1;
        String before = trouble;
        trouble = "The masters' log in " + directory.path() + " has failed: " + root.getMessage();
        if (!trouble.equals(before)) {
            LOG.warn(trouble, failure);
        }
        close();
    }

    private void setAside(String why) throws IOException {
        LOG.error(
                "This master's log {}. It is moved to {}, and refilled from the other masters and the nodes' copies.",
                why,
                directory.setAside());
        failures = 0;
    }

    @Override
    public void close() throws IOException {
        Replica running = replica;
        replica = null;
        if (running != null) {
            running.close();
        }
    }
}
