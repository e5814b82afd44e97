package tarn.http.request;

import java.io.IOException;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.Blocker;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.io.BulkInputStream;

/** A request's undecoded bytes. Unlike Jetty's own stream, closing it early leaves the rest readable. */
final class RawRequestBody extends BulkInputStream {
    private final Request request;
    private final long declaredLength;
    private final StallTimer stallTimer;
    private Content.@Nullable Chunk chunk;
    private long received;
    private volatile boolean finished;

    /** @param declaredLength the length, or -1 for a chunked body */
    RawRequestBody(Request request, long declaredLength, StallTimer stallTimer) {
        this.stallTimer = stallTimer;
        this.request = request;
        this.declaredLength = declaredLength;
        this.finished = declaredLength == 0;
    }

    long declaredLength() {
        return declaredLength;
    }

    /** Whether every byte has been read, after which this stream never touches the connection again. */
    boolean isFinished() {
        return finished;
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {

        while (!finished) {
            Content.Chunk current = chunk != null ? chunk : awaitChunk();
            int count = current.get(target, offset, length);
            received += count;
            chunk = current;
            if (!current.hasRemaining()) {
                boolean last = current.isLast() || received == declaredLength;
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

    private Content.Chunk awaitChunk() throws IOException {
        Content.Chunk next = request.read();
        while (next == null) {
            stallTimer.beginWait();
            try (Blocker.Runnable arrival = Blocker.runnable()) {
                request.demand(arrival);
                arrival.block();
            }
            next = request.read();
        }
        stallTimer.endWait(next.remaining());
        if (Content.Chunk.isFailure(next)) {
            throw new TarnException(
                    ErrorCode.CANCELLED,
                    "The request's body broke off after %d bytes (%s). Send it again."
                            .formatted(received, next.getFailure().getMessage()),
                    next.getFailure());
        }
        return next;
    }
}
