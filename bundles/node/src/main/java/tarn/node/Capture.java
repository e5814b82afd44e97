package tarn.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Collects a command's reply as a dictionary value. */
final class Capture extends Collector {

    private final long limit;

    Capture(long limit) {
        this.limit = limit;
    }

    @Override
    public void write(byte[] more, int offset, int length) {
        if (bytes.size() + (long) length > limit) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The reply is over " + limit + " bytes, too large for the dictionary (tarn.limit.dictionary).");
        }
        bytes.write(more, offset, length);
    }

    String text() {
        return bytes.toString(UTF_8).strip();
    }
}
