package tarn.operator;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.load.Batch;
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.operator.ArchivedBatch.Parsing;
import tarn.operator.ArchivedBatch.Piece;
import tarn.operator.TableDraft.Placed;

/** A batch's bytes as they were received, kept for the archive. If some are lost, the stored rows stand in for all. */
final class Original implements AutoCloseable {
    /** About what a piece takes of the heap. */
    private static final int PIECE_BYTES = 64;

    private final AtomicLong room;
    private final List<Piece> pieces = new ArrayList<>();
    private @Nullable ByteArrayOutputStream earlier = new ByteArrayOutputStream(0);
    private @Nullable Body last;
    private long roomTaken;

    /** Takes the bytes that it copies out of {@code room}, which all open buffers share. */
    Original(AtomicLong room) {
        this.room = room;
    }

    static Original lost() {
        Original original = new Original(new AtomicLong());
        original.close();
        return original;
    }

    /** Copies a body that more will follow. Bodies are kept apart by a line end. */
    void add(Placed placed, Schema types, long insertMicros) {
        Body body = placed.load().batch().body();
        if (earlier == null) {
            return;
        }
        long size = body == null ? 0 : body.size();
        roomTaken += size + PIECE_BYTES;
        if (room.addAndGet(-size - PIECE_BYTES) < 0 || body == null) {
            close();
            return;
        }
        try (InputStream in = body.open()) {
            byte[] bytes = in.readNBytes((int) size);
            note(placed, types, insertMicros, earlier.size(), size);
            earlier.writeBytes(bytes);
            if (bytes.length > 0 && bytes[bytes.length - 1] != '\n') {
                earlier.write('\n');
            }
        } catch (IOException unreadable) {
            close();
        }
    }

    /** Keeps a handle on the body that closes the batch, which may be large. */
    void end(Placed placed, Schema types, long insertMicros) {
        Body body = placed.load().batch().body();
        if (body == null) {
            close();
        } else if (earlier != null) {
            note(placed, types, insertMicros, earlier.size(), body.size());
            last = body.share();
        }
    }

    private void note(Placed placed, Schema types, long insertMicros, long offset, long length) {
        Batch batch = placed.load().batch();
        Delivery delivery = batch.delivery();
        // A publisher has applied the policy that its delivery names.
        Parsing parsing =
                new Parsing(types, delivery.zone(), delivery.key() == null ? delivery.instructions() : Delivery.NONE);
        if (!pieces.isEmpty() && pieces.get(pieces.size() - 1).parsing().equals(parsing)) {
            parsing = pieces.get(pieces.size() - 1).parsing();
        }
        long after = placed.receipt().lastRowId() - batch.rowCount();
        pieces.add(new Piece(offset, length, after, batch.rowCount(), insertMicros, parsing));
    }

    boolean complete() {
        return earlier != null;
    }

    long size() {
        return roomTaken + (last == null ? 0 : last.size());
    }

    List<Piece> writeTo(OutputStream out) throws IOException {
        if (earlier != null) {
            earlier.writeTo(out);
        }
        if (last != null) {
            try (InputStream in = last.open()) {
                in.transferTo(out);
            }
        }
        return pieces;
    }

    @Override
    public void close() {
        room.addAndGet(roomTaken);
        roomTaken = 0;
        earlier = null;
        pieces.clear();
        if (last != null) {
            last.close();
            last = null;
        }
    }
}
