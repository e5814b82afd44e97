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
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.News;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.api.net.Address;

/** This master's running Ratis server. */
final class Replica implements Closeable {
    private static final long COMMIT_SECONDS = 5;

    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private final MasterGroup group;
    private final EntryLog log;
    private final RaftServer server;
    private final DivisionInfo info;

    /** Ratis finds its parts through the context class loader, which must be this bundle's. */
    Replica(MasterGroup group, Path directory, Runnable onGrowth) throws IOException {
        this.group = group;
        this.log = new EntryLog(onGrowth);
        // By default Ratis ends the process when it cannot bind or write, and takes over every thread's failures.
        Thread.UncaughtExceptionHandler nodesOwn = Thread.getDefaultUncaughtExceptionHandler();
        ExitUtils.disableSystemExit();
        Thread.setDefaultUncaughtExceptionHandler(nodesOwn);
        this.server = group.newServer(directory, log);
        try {
            server.start();
            this.info = server.getDivision(group.id()).getInfo();
        } catch (IOException | RuntimeException failure) {
            server.close();
            throw failure;
        }
    }

    /** Ratis closes a server after a long pause of the process, or a failed write. */
    boolean alive() {
        return info.isAlive();
    }

    boolean leading() {
        return info.isLeaderReady();
    }

    Optional<Address> otherLeader() {
        return group.other(info.getLeaderId());
    }

    /** For the leader. Before telling a node that its log is foreign, a commit proves that this one is current. */
    News answer(Offer offer) {
        if (!offer.entries().isEmpty() || !log.continues(offer)) {
            commit(offer.entries());
        }
        return log.newsFor(offer);
    }

    private void commit(List<Entry> entries) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(group.self())
                .setGroupId(group.id())
                .setCallId(calls.incrementAndGet())
                .setMessage(EntryLog.message(entries))
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            RaftClientReply reply = server.submitClientRequestAsync(request).get(COMMIT_SECONDS, TimeUnit.SECONDS);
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
        return new TarnException(
                ErrorCode.BUSY,
                "The masters have no leader just now. More than half of them must be running and able to reach each other.",
                cause);
    }

    @Override
    public void close() throws IOException {
        server.close();
    }
}
