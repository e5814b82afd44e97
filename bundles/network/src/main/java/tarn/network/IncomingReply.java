package tarn.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.kit.io.BulkInputStream;

/** A peer's HTTP/1.1 reply. Its body ends where the reply does, and fails if the connection ends before that. */
final class IncomingReply extends BulkInputStream {
    private static final int LONGEST_LINE = 64 << 10;
    private static final int MOST_HEADERS = 100;

    /** The first byte of a TLS alert record. */
    private static final int TLS_ALERT = 0x15;

    private static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.1 (\\d{3}).*");

    private final PeerSocket peerSocket;
    private final int status;
    private final Map<String, String> headers = new HashMap<>();
    private boolean moreChunks;
    private boolean insideChunk;
    private long remaining;

    IncomingReply(PeerSocket peerSocket) throws IOException {
        this.peerSocket = peerSocket;
        peerSocket.in().mark(1);
        if (peerSocket.in().read() == TLS_ALERT) {
            throw broken("it has a network key, and this node has none. Run every node with the same --network-key");
        }
        peerSocket.in().reset();
        Matcher first = STATUS_LINE.matcher(line());
        if (!first.matches()) {
            throw notANode();
        }
        status = Integer.parseInt(first.group(1));
        for (String line = line(); !line.isEmpty(); line = line()) {
            int colon = line.indexOf(':');
            if (colon < 0 || headers.size() > MOST_HEADERS) {
                throw notANode();
            }
            headers.put(
                    line.substring(0, colon).toLowerCase(Locale.ROOT),
                    line.substring(colon + 1).strip());
        }
        moreChunks = headers.containsKey("transfer-encoding");
        remaining = moreChunks ? 0 : size(headers.getOrDefault("content-length", ""), 10);
    }

    int status() {
        return status;
    }

    Map<String, String> headers() {
        return headers;
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {

        if (remaining == 0 && !nextChunk()) {
            return -1;
        }
        int count = peerSocket.in().read(target, offset, (int) Math.min(length, remaining));
        if (count < 0) {
            throw endedEarly();
        }
        remaining -= count;
        return count;
    }

    /**
     * Skips what the reader left, as far as it has arrived, and tells whether the connection can carry another call. If
     * not, closing it is also what tells the peer to stop.
     */
    boolean reusable() {
        try {
            while (remaining > 0 || moreChunks) {
                int arrived = peerSocket.in().available();
                // With only the line end of the last chunk here, the next may be long in coming.
                if (arrived <= (remaining == 0 ? 2 : 0)) {
                    return false;
                }
                if (remaining > 0) {
                    remaining -= peerSocket.in().skip(Math.min(remaining, arrived));
                } else {
                    nextChunk();
                }
            }
        } catch (IOException broken) {
            return false;
        }
        return !"close".equalsIgnoreCase(headers.get("connection"));
    }

    private boolean nextChunk() throws IOException {
        if (!moreChunks) {
            return false;
        }
        if (insideChunk) {
            line();
        }
        remaining = size(line(), 16);
        insideChunk = true;
        if (remaining == 0) {
            line();
            moreChunks = false;
        }
        return moreChunks;
    }

    private long size(String digits, int radix) throws IOException {
        try {
            return Long.parseUnsignedLong(digits, radix) & Long.MAX_VALUE;
        } catch (NumberFormatException other) {
            throw notANode();
        }
    }

    private String line() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        for (int next = peerSocket.in().read();
                next != '\n';
                next = peerSocket.in().read()) {
            if (next < 0) {
                throw endedEarly();
            }
            if (line.size() > LONGEST_LINE) {
                throw notANode();
            }
            line.write(next);
        }
        return line.toString(UTF_8).strip();
    }

    private IOException endedEarly() {
        return peerSocket.fail(new EOFException("it closed the connection before its reply was complete"));
    }

    private IOException notANode() {
        return broken("what answers there is not a node's peer port. Check the address");
    }

    private IOException broken(String reason) {
        return peerSocket.fail(new ProtocolException(reason));
    }
}
