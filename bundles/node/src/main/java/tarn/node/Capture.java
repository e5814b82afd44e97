package tarn.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.Map;
import tarn.api.command.Output;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Collects a command's reply as a dictionary value. */
final class Capture extends OutputStream implements Output {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final long limit;

    Capture(long limit) {
        this.limit = limit;
    }

    @Override
    public OutputStream open(String contentType, Map<String, String> headers) {
        return this;
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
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
