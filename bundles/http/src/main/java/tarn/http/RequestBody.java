package tarn.http;

import java.io.IOException;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Blocker;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.BulkInput;

/** A request's bytes as they come off the wire. Unlike Jetty's own stream, closing it early leaves the rest readable. */
final class RequestBody extends BulkInput {
    private final Request request;
    private final long declared;
    private final StallTimer stall;
    private Content.@Nullable Chunk chunk;
    private long received;
    private volatile boolean finished;

    /** @param declared the length, or -1 for a chunked body */
    RequestBody(Request request, long declared, StallTimer stall) {
        this.stall = stall;
        this.request = request;
        this.declared = declared;
        this.finished = declared == 0;
    }

    long declared() {
        return declared;
    }

    /** Whether every byte has been read, after which this stream never touches the connection again. */
    boolean finished() {
        return finished;
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {

        while (!finished) {
            Content.Chunk current = chunk != null ? chunk : next();
            int count = current.get(target, offset, length);
            received += count;
            chunk = current;
            if (!current.hasRemaining()) {
                boolean last = current.isLast() || received == declared;
                release();
                finished = last;
            }
            if (count > 0) {
                return count;
            }
        }
        return -1;
    }

    /** {@code GZIPInputStream} looks for a further gzip member only if this is not zero. */
    @Override
    public int available() {
        return finished ? 0 : 1;
    }

    void release() {
        if (chunk != null) {
            chunk.release();
            chunk = null;
        }
    }

    private Content.Chunk next() throws IOException {
        Content.Chunk next = request.read();
        while (next == null) {
            stall.beginWait();
            try (Blocker.Runnable arrival = Blocker.runnable()) {
                request.demand(arrival);
                arrival.block();
            }
            next = request.read();
        }
        stall.endWait(next.remaining());
        if (Content.Chunk.isFailure(next)) {
            throw new TarnException(
                    ErrorCode.BAD_DATA,
                    "The request's body broke off after %d bytes (%s). Send it again."
                            .formatted(received, next.getFailure().getMessage()),
                    next.getFailure());
        }
        return next;
    }
}
