package tarn.ledger.raft;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * Receives the calls of other masters' {@link RaftPeerTransport}, and detects when this master's log has forked from
 * theirs.
 */
final class RaftReceiver {
    static final String PATH_PREFIX = "/ledger/raft/";
    static final String VOTE = PATH_PREFIX + "vote";
    static final String APPEND = PATH_PREFIX + "append";
    static final String SNAPSHOT = PATH_PREFIX + "snapshot";

    /** A header with the leader's last index, and the index and mark of the last entry that it has applied. */
    static final String LEADER_LOG = "tarn-leader-log";

    private static final long WRITE_TIMEOUT_SECONDS = 10;

    /** A single delayed call can look like a fork, so it takes this many conflicts in a row. */
    private static final int FORK_THRESHOLD = 3;

    private final AtomicInteger consecutiveConflicts = new AtomicInteger();
    private final RaftServer server;
    private final RaftServer.Division division;
    private final LedgerStateMachine machine;

    RaftReceiver(RaftServer server, RaftServer.Division division, LedgerStateMachine machine) {
        this.server = server;
        this.division = division;
        this.machine = machine;
    }

    static Map<String, String> leaderLogHeader(LedgerStateMachine.AppliedPosition appliedPosition, RaftLog log) {
        return Map.of(
                LEADER_LOG, (log.getNextIndex() - 1) + "," + appliedPosition.index() + "," + appliedPosition.mark());
    }

    /**
     * Whether this master has committed entries that the leader does not have. Raft rules that out, but masters that
     * were wiped or restored can outvote one that was not.
     */
    boolean isForked() {
        return consecutiveConflicts.get() >= FORK_THRESHOLD;
    }

    MessageLite receive(String path, String leaderLog, InputStream body) {
        try {
            return switch (path) {
                case VOTE -> server.requestVote(RequestVoteRequestProto.parseFrom(body));
                case APPEND -> append(AppendEntriesRequestProto.parseFrom(body), leaderLog);
                case SNAPSHOT -> install(InstallSnapshotRequestProto.parseFrom(body));
                default -> throw new TarnException(ErrorCode.BAD_SYNTAX, "Unknown Raft call " + path + ".");
            };
        } catch (IOException | ExecutionException | TimeoutException | IllegalStateException failure) {
            // DAMAGED makes the leader restart the snapshot. BUSY makes it repeat the same call.
            throw new TarnException(
                    path.equals(SNAPSHOT) ? ErrorCode.DAMAGED : ErrorCode.BUSY,
                    "Its log rejected the call: " + failure.getMessage(),
                    failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new TarnException(ErrorCode.BUSY, "It is stopping.", interrupted);
        }
    }

    private MessageLite install(InstallSnapshotRequestProto request) throws IOException {
        // Ratis puts the id into the name of a directory.
        if (!request.getSnapshotChunk().getRequestId().matches("[\\w-]+")) {
            throw new IOException("the snapshot's id is not valid");
        }
        return server.installSnapshot(request);
    }

    private MessageLite append(AppendEntriesRequestProto request, String leaderLog)
            throws IOException, InterruptedException, ExecutionException, TimeoutException {
        boolean fromCurrentLeader =
                request.getLeaderTerm() >= division.getInfo().getCurrentTerm()
                        && request.getServerRequest()
                                .getRaftGroupId()
                                .getId()
                                .equals(division.getMemberId().getGroupId().toByteString());
        if (isForked() || (fromCurrentLeader && conflictsWithLeader(request, leaderLog))) {
            consecutiveConflicts.incrementAndGet();
            throw new TarnException(ErrorCode.BUSY, "Its log differs from the leader's, and is being replaced.");
        }
        consecutiveConflicts.set(0);
        return server.appendEntriesAsync(request).get(WRITE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    }

    private boolean conflictsWithLeader(AppendEntriesRequestProto request, String leaderLog) {
        if (!leaderLog.matches("-?\\d{1,18},-?\\d{1,18},\\w*")) {
            throw new TarnException(ErrorCode.BAD_SYNTAX, "A leader must describe its log in " + LEADER_LOG + ".");
        }
        String[] leader = leaderLog.split(",", -1);
        long committed = division.getRaftLog().getLastCommittedIndex();
        LedgerStateMachine.AppliedPosition own = machine.applied();
        long previous = request.getPreviousLog().getIndex();
        return committed > Long.parseLong(leader[0])
                || (own.index() == Long.parseLong(leader[1]) && !own.mark().equals(leader[2]))
                || (request.hasPreviousLog()
                        && previous <= committed
                        && termAt(previous)
                                .filter(term -> term != request.getPreviousLog().getTerm())
                                .isPresent());
    }

    private Optional<Long> termAt(long index) {
        return Optional.ofNullable(division.getRaftLog().getTermIndex(index))
                .or(() -> Optional.ofNullable(machine.getLatestSnapshot()).map(SnapshotInfo::getTermIndex))
                .filter(entry -> entry.getIndex() == index)
                .map(TermIndex::getTerm);
    }
}
