package tarn.ledger.raft;

import java.io.File;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;

/** Applies Raft's committed messages to a {@link LedgerEntryLog}, and takes and loads its snapshots. */
final class LedgerStateMachine extends BaseStateMachine {
    /** A snapshot is due once the log has grown by this much, or by the last snapshot's size if that is more. */
    private static final long SNAPSHOT_BYTES = 256 << 10;

    /** About what Ratis stores around a message. */
    private static final int FRAME_BYTES = 100;

    /** A segment's name ends with its first index, and its last one unless it is open. */
    private static final Pattern SEGMENT_RANGE = Pattern.compile("_(\\d+)(?:-(\\d+))?$");

    private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();
    private final LedgerEntryLog log = new LedgerEntryLog();
    private final LedgerCompactor compactor;
    private final Runnable onAppend;
    private long bytesSinceSnapshot;
    private long snapshotBytes;
    private volatile @Nullable RaftStorage lockedFiles;
    private volatile AppliedPosition appliedPosition = new AppliedPosition(-1, "");
    private volatile @Nullable Throwable failure;

    /** The index of the last message, and the log's hash after it. */
    record AppliedPosition(long index, String mark) {}

    LedgerStateMachine(LedgerCompactor compactor, Runnable onAppend) {
        this.compactor = compactor;
        this.onAppend = onAppend;
    }

    LedgerEntryLog log() {
        return log;
    }

    AppliedPosition applied() {
        return appliedPosition;
    }

    /**
     * The failure that requires a server restart, if any. After a failed write, Ratis runs on but fails every later
     * write.
     */
    Optional<Throwable> failure() {
        return Optional.ofNullable(failure);
    }

    /** Ratis keeps its directory lock after a failed start or close, which would make the next start fail too. */
    void unlockFiles() throws IOException {
        RaftStorage files = lockedFiles;
        if (files != null) {
            files.close();
        }
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage files) throws IOException {
        lockedFiles = files;
        getLifeCycle()
                .startAndTransition(
                        () -> {
                            super.initialize(server, group, files);
                            storage.init(files);
                            loadSnapshot();
                            requireNoGap(files);
                        },
                        IOException.class);
    }

    /** Ratis would spin for ever on entries that are in neither the snapshot nor a segment. */
    private void requireNoGap(RaftStorage files) throws IOException {
        long next = appliedPosition.index() + 1;
        for (LogSegmentPath segment : LogSegmentPath.getLogSegmentPaths(files)) {
            Matcher range = SEGMENT_RANGE.matcher(segment.getPath().toString());
            if (!range.find() || Long.parseLong(range.group(1)) > next) {
                throw new IOException("The entries before " + segment.getPath() + " are missing");
            }
            next = range.group(2) == null ? Long.MAX_VALUE : Math.max(next, Long.parseLong(range.group(2)) + 1);
        }
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return storage;
    }

    /** Ratis pauses, puts the leader's snapshot in place, and reinitializes. */
    @Override
    public void pause() {
        if (getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING)) {
            getLifeCycle().transition(LifeCycle.State.PAUSED);
        }
    }

    @Override
    public void reinitialize() throws IOException {
        getLifeCycle().startAndTransition(this::loadSnapshot, IOException.class);
    }

    private void loadSnapshot() throws IOException {
        SingleFileSnapshotInfo snapshot = storage.loadLatestSnapshot();
        if (snapshot != null) {
            verifySnapshot();
            log.restore(RaftLogFormat.readSnapshot(snapshot.getFile().getPath()));
            setLastAppliedTermIndex(snapshot.getTermIndex());
            appliedPosition = new AppliedPosition(snapshot.getIndex(), log.mark());
            snapshotBytes = snapshot.getFile().getPath().toFile().length();
            bytesSinceSnapshot = 0;
        }
    }

    void verifySnapshot() throws IOException {
        SingleFileSnapshotInfo snapshot = storage.getLatestSnapshot();
        if (snapshot != null) {
            File file = snapshot.getFile().getPath().toFile();
            try {
                MD5FileUtil.verifySavedMD5(file, MD5FileUtil.computeMd5ForFile(file));
            } catch (IOException damaged) {
                failure = damaged;
                throw damaged;
            }
        }
    }

    /**
     * Ratis calls this after every commit, on the applying thread. It then purges the segments that a snapshot covers.
     */
    @Override
    public long takeSnapshot() throws IOException {
        if (failure != null || bytesSinceSnapshot <= Math.max(SNAPSHOT_BYTES, snapshotBytes)) {
            return RaftLog.INVALID_LOG_INDEX;
        }
        bytesSinceSnapshot = 0;
        try {
            log.compact(compactor);
        } catch (OutOfMemoryError outOfMemory) {
            failure = outOfMemory;
            return RaftLog.INVALID_LOG_INDEX;
        } catch (RuntimeException failed) {
            LOG.warn("Cannot compact the masters' log. The next snapshot will try again", failed);
        }
        TermIndex last = getLastAppliedTermIndex();
        File file = storage.getSnapshotFile(last.getTerm(), last.getIndex());
        try {
            RaftLogFormat.writeSnapshot(file.toPath(), log.content());
            FileInfo written = new FileInfo(file.toPath(), MD5FileUtil.computeAndSaveMd5ForFile(file));
            storage.updateLatestSnapshot(new SingleFileSnapshotInfo(written, last));
        } catch (IOException unwritable) {
            failure = unwritable;
            throw unwritable;
        }
        snapshotBytes = file.length();
        return last.getIndex();
    }

    /** Throws nothing: Ratis would close itself from this thread, and deadlock with a close from another. */
    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        try {
            if (failure == null) {
                apply(transaction);
            }
        } catch (RuntimeException | OutOfMemoryError unapplied) {
            failure = unapplied;
        }
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    private void apply(TransactionContext transaction) {
        ByteString message = transaction.getStateMachineLogEntry().getLogData();
        RaftLogFormat.EntryBatch batch = RaftLogFormat.decodeMessage(message);
        boolean appended = false;
        for (LogEntry entry : batch.entries()) {
            appended |= log.add(entry, batch.firstVersion());
        }
        LogEntryProto raft = transaction.getLogEntry();
        appliedPosition = new AppliedPosition(raft.getIndex(), log.mark());
        updateLastAppliedTermIndex(raft.getTerm(), raft.getIndex());
        bytesSinceSnapshot += (long) message.size() + FRAME_BYTES;
        if (appended) {
            onAppend.run();
        }
    }

    /** Elections add entries too. */
    @Override
    public void notifyTermIndexUpdated(long term, long index) {
        super.notifyTermIndexUpdated(term, index);
        bytesSinceSnapshot += FRAME_BYTES;
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        failure = cause;
    }
}
