package tarn.node.dispatch;

import static java.nio.charset.StandardCharsets.UTF_8;

import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Buffers a command's reply in memory, and fails if it exceeds a limit. */
public final class BoundedReplyBuffer extends InMemoryOutput {

    private final long maxBytes;

    public BoundedReplyBuffer(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    @Override
    public void write(byte[] source, int offset, int length) {
        if (bytes.size() + (long) length > maxBytes) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The reply is over " + maxBytes + " bytes, too large for the dictionary (tarn.limit.dictionary).");
        }
        bytes.write(source, offset, length);
    }

    public String text() {
        return bytes.toString(UTF_8).strip();
    }
}
