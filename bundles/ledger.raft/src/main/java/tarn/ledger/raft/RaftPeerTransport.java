package tarn.ledger.raft;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.apache.ratis.thirdparty.com.google.protobuf.Parser;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;

/** Carries Raft's calls over the peer port, so that they need no port of their own and pass the same checks. */
final class RaftPeerTransport implements ServerFactory, RaftServerRpc {
    private static final Logger LOG = LoggerFactory.getLogger(RaftPeerTransport.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final long RETRY_MILLIS = 200;

    private final Map<RaftPeerId, FollowerLink> followers = new ConcurrentHashMap<>();
    private final Map<Address, String> callFailures = new ConcurrentHashMap<>();
    private final Cancellation closing = new Cancellation();
    private final MasterGroup group;
    private final PeerClient peerClient;
    private final LedgerStateMachine machine;
    private volatile boolean closed;

    private record FollowerLink(RaftServer.Division leader, FollowerInfo progress) {}

    RaftPeerTransport(MasterGroup group, PeerClient peerClient, LedgerStateMachine machine) {
        this.group = group;
        this.peerClient = peerClient;
        this.machine = machine;
    }

    /** The error of each master whose last call failed. */
    List<String> callFailures() {
        return callFailures.values().stream().sorted().toList();
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division leader, LeaderState state, FollowerInfo follower) {
        followers.put(follower.getId(), new FollowerLink(leader, follower));
        return ServerFactory.super.newLogAppender(leader, state, follower);
    }

    /**
     * Ratis ignores the vote of a master whose log is empty (RATIS-1995), so that a leader which lacks some commits
     * cannot erase them. Here the nodes' copies restore such commits, and the rule would only stop the ledger when one
     * master is wiped and another is down. Clearing the reply's last entry makes Ratis count the vote.
     */
    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        try {
            return call(
                            request.getServerRequest(),
                            RaftReceiver.VOTE,
                            Map.of(),
                            request,
                            RequestVoteReplyProto.parser())
                    .toBuilder()
                    .clearLastEntry()
                    .build();
        } catch (TarnException failure) {
            throw new IOException(failure.getMessage(), failure);
        }
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) throws IOException {
        FollowerLink link = linkFor(request.getServerRequest());
        AppendEntriesReplyProto reply = retryWhileLeader(
                link,
                request.getLeaderTerm(),
                () -> call(
                        request.getServerRequest(),
                        RaftReceiver.APPEND,
                        RaftReceiver.leaderLogHeader(
                                machine.applied(), link.leader().getRaftLog()),
                        request,
                        AppendEntriesReplyProto.parser()));
        // Ratis never lowers a match index, and does not step back below it while it only sends heartbeats. So a
        // follower that has lost entries would stay without them. Setting the snapshot index is what resets it.
        if (reply.getResult() == AppendEntriesReplyProto.AppendResult.INCONSISTENCY
                && reply.getNextIndex() <= link.progress().getMatchIndex()) {
            LOG.info("The master {} has lost entries of the log. Sending them again", addressOf(link));
            link.progress().setSnapshotIndex(RaftLog.INVALID_LOG_INDEX);
        }
        return reply;
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) throws IOException {
        if (request.getSnapshotChunk().getRequestIndex() == 0) {
            machine.verifySnapshot();
        }
        return retryWhileLeader(
                linkFor(request.getServerRequest()),
                request.getLeaderTerm(),
                () -> call(
                        request.getServerRequest(),
                        RaftReceiver.SNAPSHOT,
                        Map.of(),
                        request,
                        InstallSnapshotReplyProto.parser()));
    }

    /** Only a leadership transfer calls this, and Tarn never starts one. */
    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        throw new IOException("Masters do not support leadership transfer.");
    }

    /** Retries a call to an unreachable follower. Ratis's own retries would log a stack trace every few attempts. */
    private <T> T retryWhileLeader(FollowerLink link, long term, Supplier<T> call) throws IOException {
        while (!closed
                && link.leader().getInfo().isLeader()
                && link.leader().getInfo().getCurrentTerm() == term
                && !Thread.currentThread().isInterrupted()) {
            try {
                return call.get();
            } catch (TarnException failure) {
                if (failure.code() == ErrorCode.DAMAGED) {
                    throw new IOException(failure.getMessage(), failure);
                }
                pause();
            }
        }
        throw new InterruptedIOException("This master no longer leads.");
    }

    private <T> T call(
            RaftRpcRequestProto envelope,
            String path,
            Map<String, String> headers,
            MessageLite request,
            Parser<T> reply) {
        Address to =
                group.addressOfOther(RaftPeerId.valueOf(envelope.getReplyId())).orElseThrow();
        try {
            T answer = peerClient.call(
                    new PeerCall(to, path, PeerCall.NODE, headers, request::writeTo, TIMEOUT, closing),
                    (replyHeaders, body) -> reply.parseFrom(body));
            if (callFailures.remove(to) != null) {
                LOG.info("The master {} answers again", to);
            }
            return answer;
        } catch (TarnException failure) {
            String reason = switch (failure.code()) {
                case UNREACHABLE -> failure.getMessage();
                case BUSY, DAMAGED, FORBIDDEN -> "The master " + to + " says: " + failure.getMessage();
                default -> "The node " + to + " takes no part in the masters' log. If it runs Tarn 0.2, upgrade it.";
            };
            if (!closed && !reason.equals(callFailures.put(to, reason))) {
                LOG.info(reason);
            }
            throw failure;
        }
    }

    private FollowerLink linkFor(RaftRpcRequestProto envelope) {
        return Objects.requireNonNull(followers.get(RaftPeerId.valueOf(envelope.getReplyId())));
    }

    private Address addressOf(FollowerLink link) {
        return group.addressOfOther(link.progress().getId()).orElseThrow();
    }

    /** Ratis would otherwise resend a failed snapshot with no delay. */
    @Override
    public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {
        pause();
    }

    private static void pause() {
        try {
            Thread.sleep(RETRY_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        return this;
    }

    @Override
    public RpcType getRpcType() {
        return new PeerRpcType();
    }

    @Override
    public InetSocketAddress getInetSocketAddress() {
        return InetSocketAddress.createUnresolved(
                group.address().host(), group.address().port());
    }

    /** The masters are fixed at launch. */
    @Override
    public void addRaftPeers(Collection<RaftPeer> added) {}

    /** The peer port is the node's, and is open already. */
    @Override
    public void start() {}

    @Override
    public void close() {
        closed = true;
        closing.cancel(new TarnException(ErrorCode.CANCELLED, "This master's log is closing."));
    }
}
