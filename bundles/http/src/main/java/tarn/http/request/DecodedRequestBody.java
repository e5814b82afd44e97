package tarn.http.request;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.io.BulkInputStream;

/** A request body that is gunzipped if need be, and limited to a size after that. */
final class DecodedRequestBody extends BulkInputStream {
    private static final int INFLATER_BYTES = 16 << 10;

    private final InputStream source;
    private final long limit;
    private long bytesRead;

    private DecodedRequestBody(InputStream source, long limit) {
        this.source = source;
        this.limit = limit;
    }

    static InputStream of(RawRequestBody raw, String encoding, long limit) throws IOException {
        if (raw.declaredLength() > limit) {
            throw tooLarge(limit);
        }
        if (raw.declaredLength() == 0) {
            return raw;
        }
        return switch (encoding.toLowerCase(Locale.ROOT)) {
            case "identity" -> raw.declaredLength() < 0 ? new DecodedRequestBody(raw, limit) : raw;
            case "gzip", "x-gzip" -> {
                try {
                    yield new DecodedRequestBody(new GZIPInputStream(raw, INFLATER_BYTES), limit);
                } catch (ZipException | EOFException malformed) {
                    throw notGzip(malformed);
                }
            }
            default ->
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Content-Encoding '" + encoding + "' is not supported. Send the body plain or as gzip.");
        };
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {
        try {
            int read = source.read(target, offset, length);
            bytesRead += Math.max(read, 0);
            if (bytesRead > limit) {
                throw tooLarge(limit);
            }
            return read;
        } catch (ZipException | EOFException malformed) {
            throw notGzip(malformed);
        }
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private static TarnException tooLarge(long limit) {
        return new TarnException(
                ErrorCode.TOO_LARGE,
                "The body is larger than the limit of " + limit
                        + " bytes. Send it in parts, or raise tarn.limit.body.");
    }

    private static TarnException notGzip(IOException malformed) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The body is not complete gzip, though Content-Encoding says so. Compress it again, or drop that header.",
                malformed);
    }
}
