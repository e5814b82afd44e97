package tarn.ledger.raft;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.ratis.thirdparty.com.google.common.base.Throwables;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.net.PeerClient;

/**
 * Starts this master's Raft replica, and restarts it after a full disk, damage or a fork. Only one thread may call
 * {@link #supervise}.
 */
final class RaftSupervisor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RaftSupervisor.class);

    /** A log that fails this often in a row, on a disk that can be written, is taken to be damaged. */
    private static final int DAMAGE_THRESHOLD = 3;

    /** Longer than an election takes. */
    private static final Duration LEADERLESS_GRACE = Duration.ofSeconds(5);

    private static final Duration PROBE_INTERVAL = Duration.ofSeconds(15);

    private final MasterGroup group;
    private final RaftLogDirectory directory;
    private final PeerClient peerClient;
    private final LedgerCompactor compactor;
    private final Runnable onAppend;
    private volatile @Nullable RaftReplica replica;
    private volatile String lastFailure = "";
    private volatile long leaderLastSeen = System.nanoTime();
    private long lastProbe = System.nanoTime();
    private int consecutiveFailures;

    RaftSupervisor(MasterGroup group, Path logs, PeerClient peerClient, LedgerCompactor compactor, Runnable onAppend) {
        this.group = group;
        this.directory = new RaftLogDirectory(logs.resolve(group.id().getUuid().toString()));
        this.peerClient = peerClient;
        this.compactor = compactor;
        this.onAppend = onAppend;
    }

    Optional<RaftReplica> replica() {
        return Optional.ofNullable(replica);
    }

    List<String> problems() {
        RaftReplica running = replica;
        if (running == null) {
            return lastFailure.isEmpty() ? List.of() : List.of(lastFailure);
        }
        if (running.hasLeader() || System.nanoTime() - leaderLastSeen < LEADERLESS_GRACE.toNanos()) {
            return List.of();
        }
        return List.of((RaftReplica.NO_MAJORITY + " " + String.join(" ", running.callFailures())).strip());
    }

    void supervise() throws IOException {
        RaftReplica running = replica;
        if (running != null && running.isForked()) {
            close();
            quarantine("differs from the leader's, as it can when other masters were wiped or restored");
        } else if (running != null && !running.isAlive()) {
            handleFailure(running.failure().orElseGet(() -> new IOException("Ratis has closed it")));
        } else if (running != null) {
            checkLeader(running);
        }
        if (replica == null) {
            start();
        }
    }

    private void checkLeader(RaftReplica running) throws IOException {
        long now = System.nanoTime();
        if (running.hasLeader()) {
            leaderLastSeen = now;
            consecutiveFailures = 0;
        } else if (now - leaderLastSeen > LEADERLESS_GRACE.toNanos() && now - lastProbe > PROBE_INTERVAL.toNanos()) {
            // Ratis reports nothing when an election fails because the vote cannot be written.
            checkWritable();
        }
    }

    private void start() throws IOException {
        checkWritable();
        if (consecutiveFailures >= DAMAGE_THRESHOLD) {
            quarantine("is damaged (" + lastFailure + ")");
        }
        try {
            replica = new RaftReplica(group, directory.path(), peerClient, new LedgerStateMachine(compactor, onAppend));
            leaderLastSeen = System.nanoTime();
        } catch (IOException | RuntimeException failure) {
            handleFailure(failure);
        }
    }

    private void checkWritable() throws IOException {
        lastProbe = System.nanoTime();
        try {
            directory.checkWritable();
        } catch (IOException unwritable) {
            lastFailure = TarnException.of("write the masters' log in " + directory.path(), unwritable)
                    .getMessage();
            consecutiveFailures = 0;
            close();
            throw unwritable;
        }
    }

    private void handleFailure(Throwable failure) throws IOException {
        Throwable root = Throwables.getRootCause(failure);
        boolean newer = root instanceof TarnException known && known.code() == ErrorCode.NEWER_FORMAT;
        consecutiveFailures = newer || root instanceof OutOfMemoryError ? 0 : consecutiveFailures + 1;
        String before = lastFailure;
        lastFailure = "The masters' log in " + directory.path() + " has failed: " + root.getMessage();
        if (!lastFailure.equals(before)) {
            LOG.warn(lastFailure, failure);
        }
        close();
    }

    private void quarantine(String reason) throws IOException {
        LOG.error(
                "This master's log {}. It is moved to {}, and refilled from the other masters and the nodes' copies.",
                reason,
                directory.quarantine());
        consecutiveFailures = 0;
    }

    @Override
    public void close() throws IOException {
        RaftReplica running = replica;
        replica = null;
        if (running != null) {
            running.close();
        }
    }
}
