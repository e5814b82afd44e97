package tarn.operator;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.api.load.Body;

/** A batch's bytes as they were received, kept for the archive. If some are lost, the stored rows stand in for all. */
final class Original implements AutoCloseable {
    private final AtomicLong room;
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
    void add(@Nullable Body body) {
        if (earlier == null) {
            return;
        }
        long size = body == null ? 0 : body.size();
        roomTaken += size;
        if (room.addAndGet(-size) < 0 || body == null) {
            close();
            return;
        }
        try (InputStream in = body.open()) {
            byte[] bytes = in.readNBytes((int) size);
            earlier.writeBytes(bytes);
            if (bytes.length > 0 && bytes[bytes.length - 1] != '\n') {
                earlier.write('\n');
            }
        } catch (IOException unreadable) {
            close();
        }
    }

    /** Keeps a handle on the body that closes the batch, which may be large. */
    void end(@Nullable Body body) {
        if (body == null) {
            close();
        } else if (earlier != null) {
            last = body.share();
        }
    }

    boolean complete() {
        return earlier != null;
    }

    long size() {
        return roomTaken + (last == null ? 0 : last.size());
    }

    void writeTo(OutputStream out) throws IOException {
        if (earlier != null) {
            earlier.writeTo(out);
        }
        if (last != null) {
            try (InputStream in = last.open()) {
                in.transferTo(out);
            }
        }
    }

    @Override
    public void close() {
        room.addAndGet(roomTaken);
        roomTaken = 0;
        earlier = null;
        if (last != null) {
            last.close();
            last = null;
        }
    }
}
