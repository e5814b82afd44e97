package tarn.ledger.raft;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.thirdparty.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.api.ledger.LedgerSyncProtocol.SyncResponse;
import tarn.api.net.Address;
import tarn.api.net.PeerClient;

/** This master's running Ratis server. */
final class RaftReplica implements Closeable {
    static final String NO_MAJORITY =
            "The masters have no leader just now. More than half of them must be running and able to reach each other.";

    private static final long COMMIT_TIMEOUT_SECONDS = 5;
    private static final long CLOSE_TIMEOUT_SECONDS = 10;
    private static final Logger LOG = LoggerFactory.getLogger(RaftReplica.class);

    private final ClientId client = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();
    private final MasterGroup group;
    private final LedgerStateMachine machine;
    private final RaftPeerTransport transport;
    private final RaftReceiver receiver;
    private final RaftServer server;
    private final DivisionInfo info;

    /** Ratis finds its parts through the context class loader, which must be this bundle's. */
    RaftReplica(MasterGroup group, Path directory, PeerClient peerClient, LedgerStateMachine machine)
            throws IOException {
        this.group = group;
        this.machine = machine;
        this.transport = new RaftPeerTransport(group, peerClient, machine);
        // By default Ratis ends the process when it cannot write, and takes over every thread's failures.
        Thread.UncaughtExceptionHandler nodeHandler = Thread.getDefaultUncaughtExceptionHandler();
        ExitUtils.disableSystemExit();
        Thread.setDefaultUncaughtExceptionHandler(nodeHandler);
        this.server = group.newServer(directory, machine, transport);
        try {
            server.start();
            RaftServer.Division division = server.getDivision(group.id());
            this.info = division.getInfo();
            this.receiver = new RaftReceiver(server, division, machine);
        } catch (IOException | RuntimeException failure) {
            close();
            throw failure;
        }
    }

    /** Ratis closes a server after a long pause of the process, or a failed write. */
    boolean isAlive() {
        return info.isAlive() && failure().isEmpty();
    }

    Optional<Throwable> failure() {
        return machine.failure();
    }

    boolean isForked() {
        return receiver.isForked();
    }

    LedgerEntryLog log() {
        return machine.log();
    }

    RaftReceiver receiver() {
        return receiver;
    }

    List<String> callFailures() {
        return transport.callFailures();
    }

    boolean hasLeader() {
        return isLeader() || otherLeader().isPresent();
    }

    boolean isLeader() {
        return info.isLeaderReady() && failure().isEmpty();
    }

    Optional<Address> otherLeader() {
        return group.addressOfOther(info.getLeaderId());
    }

    /**
     * Serves a sync request on the leader. If the node must read the log from its beginning, an empty commit first
     * proves that this log is current. That node's changes are not committed yet, since they may depend on policies
     * that it has yet to refill.
     */
    SyncResponse serveSync(SyncRequest request) {
        LedgerEntryLog log = log();
        if (!log.continues(request)) {
            commit(List.of());
        } else if (!request.entries().isEmpty()) {
            commit(request.entries().stream()
                    .map(entry -> new LogEntry(entry.id(), entry.change(), request.mark() == null))
                    .toList());
        }
        return log.readPage(request);
    }

    private void commit(List<LogEntry> entries) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(group.self())
                .setGroupId(group.id())
                .setCallId(callIds.incrementAndGet())
                .setMessage(RaftLogFormat.encodeMessage(entries))
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            RaftClientReply reply =
                    server.submitClientRequestAsync(request).get(COMMIT_TIMEOUT_SECONDS, TimeUnit.SECONDS);
            if (!reply.isSuccess()) {
                throw noMajority(reply.getException());
            }
        } catch (IOException | ExecutionException | TimeoutException failure) {
            throw noMajority(failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw noMajority(interrupted);
        }
    }

    static TarnException noMajority(@Nullable Throwable cause) {
        return new TarnException(ErrorCode.BUSY, NO_MAJORITY, cause);
    }

    /** Ratis waits for its threads without limit, and one that is stuck must not keep this master down. */
    @Override
    public void close() throws IOException {
        transport.close();
        Thread closer = new Thread(this::closeServer, "tarn-ledger-close");
        closer.setDaemon(true);
        closer.start();
        Uninterruptibles.joinUninterruptibly(closer, CLOSE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        if (closer.isAlive()) {
            LOG.warn(
                    "The masters' log did not close within {} s. Continuing without waiting for it",
                    CLOSE_TIMEOUT_SECONDS);
        }
        machine.unlockFiles();
    }

    private void closeServer() {
        try {
            server.close();
        } catch (IOException failure) {
            LOG.warn("Ratis failed to close", failure);
        }
    }
}
