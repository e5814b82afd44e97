package tarn.operator.archive;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.decode.InputOptions;
import tarn.api.load.BufferedBody;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowBatch;
import tarn.api.store.Receipt;
import tarn.operator.archive.ArchivedBatch.ArchivePiece;
import tarn.operator.archive.ArchivedBatch.ParseSettings;
import tarn.operator.batch.StagedLoad;

/**
 * The request bodies of one batch, kept for the archive. If any cannot be kept, or cannot share a file with the others,
 * all are discarded and the batch is archived from its stored rows.
 */
public final class ReceivedBodies implements AutoCloseable {
    private static final int PIECE_HEAP_BYTES = 64;

    private final AtomicLong freeBytes;
    private final List<ArchivePiece> pieces = new ArrayList<>();
    private @Nullable ByteArrayOutputStream copied = new ByteArrayOutputStream(0);
    private @Nullable BufferedBody lastBody;
    private long reservedBytes;
    private boolean joinsOthers = true;

    /** @param freeBytes the memory budget for copied bodies, which all open buffers share */
    ReceivedBodies(AtomicLong freeBytes) {
        this.freeBytes = freeBytes;
    }

    public static ReceivedBodies unavailable() {
        ReceivedBodies bodies = new ReceivedBodies(new AtomicLong());
        bodies.close();
        return bodies;
    }

    /** Copies a body of a batch that stays open. Bodies are separated by a newline. */
    public void append(StagedLoad staged, Schema types, long insertMicros) {
        BufferedBody body = joinableBody(staged);
        if (copied == null) {
            return;
        }
        long size = body == null ? 0 : body.size();
        reservedBytes += size + PIECE_HEAP_BYTES;
        if (freeBytes.addAndGet(-size - PIECE_HEAP_BYTES) < 0 || body == null) {
            close();
            return;
        }
        try (InputStream in = body.open()) {
            byte[] bytes = in.readNBytes((int) size);
            addPiece(staged, types, insertMicros, copied.size(), size);
            copied.writeBytes(bytes);
            if (bytes.length > 0 && bytes[bytes.length - 1] != '\n') {
                copied.write('\n');
            }
        } catch (IOException unreadable) {
            close();
        }
    }

    /** Keeps a handle on the body that closes the batch, which may be large. */
    public void appendLast(StagedLoad staged, Schema types, long insertMicros) {
        BufferedBody body = joinableBody(staged);
        if (body == null) {
            close();
        } else if (copied != null) {
            addPiece(staged, types, insertMicros, copied.size(), body.size());
            lastBody = body.share();
        }
    }

    /** The load's body, if it has one and the file would still read as one body with it. */
    private @Nullable BufferedBody joinableBody(StagedLoad staged) {
        RowBatch batch = staged.load().batch();
        InputOptions input = batch.request().input();
        boolean joins = pieces.isEmpty()
                || (input.isJoinable()
                        && input.equals(firstSettings().input())
                        && policyOf(batch.request()).equals(firstSettings().instructions()));
        return joins ? batch.body() : null;
    }

    /** A keyed request comes from a publisher, which has already applied the mapping policy. */
    private static String policyOf(IngestRequest request) {
        return request.key() == null ? request.instructions() : IngestRequest.NONE;
    }

    private ParseSettings firstSettings() {
        return pieces.get(0).parseSettings();
    }

    private void addPiece(StagedLoad staged, Schema types, long insertMicros, long offset, long length) {
        RowBatch batch = staged.load().batch();
        IngestRequest request = batch.request();
        ParseSettings parseSettings =
                new ParseSettings(types, request.zone(), policyOf(request), request.input(), false);
        if (!pieces.isEmpty() && pieces.get(pieces.size() - 1).parseSettings().equals(parseSettings)) {
            parseSettings = pieces.get(pieces.size() - 1).parseSettings();
        }
        // A bad line of line protocol may leave a quote open, which would swallow the next body.
        joinsOthers &= request.input().isJoinable() || (batch.extension().equals("lp") && batch.rejected() == 0);
        long after = staged.receipt().lastRowId() - batch.rowCount();
        pieces.add(new ArchivePiece(offset, length, after, batch.rowCount(), insertMicros, parseSettings));
    }

    /** The name of the file for these bodies. Empty if the batch must be archived from its stored rows. */
    Optional<ArchiveFileName> fileName(String dbms, Receipt receipt) {
        return pieces.isEmpty()
                ? Optional.empty()
                : ArchiveFileName.ofReceived(dbms, receipt, firstSettings().instructions());
    }

    /** Whether these bodies would still give their rows between others of the same format and options. */
    boolean joinsOthers() {
        return joinsOthers;
    }

    long size() {
        return reservedBytes + (lastBody == null ? 0 : lastBody.size());
    }

    List<ArchivePiece> writeTo(OutputStream out) throws IOException {
        if (copied != null) {
            copied.writeTo(out);
        }
        if (lastBody != null) {
            try (InputStream in = lastBody.open()) {
                in.transferTo(out);
            }
        }
        return pieces;
    }

    @Override
    public void close() {
        freeBytes.addAndGet(reservedBytes);
        reservedBytes = 0;
        copied = null;
        pieces.clear();
        if (lastBody != null) {
            lastBody.close();
            lastBody = null;
        }
    }
}
