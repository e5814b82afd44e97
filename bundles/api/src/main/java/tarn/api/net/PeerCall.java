package tarn.api.net;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;

/**
 * A POST to another node's peer listener.
 *
 * @param caller on whose behalf; the peer grants no more than this right
 * @param timeout the longest that the peer may stay silent. A busy peer answers pings and is waited for; a frozen or
 *     unreachable one times out.
 */
public record PeerCall(
        Address to,
        String path,
        Caller caller,
        Map<String, String> headers,
        BodyWriter bodyWriter,
        Duration timeout,
        Cancellation cancellation) {

    /** The caller for a node's own work: replication, the ledger, forwarding. */
    public static final Caller NODE = new Caller("node", Right.WRITER);

    /** The path that a peer answers at once, however busy it is. */
    public static final String PING = "/ping";

    /**
     * The headers that carry the caller's name and right, and {@link tarn.api.http.HttpListeners#proofFor the proof}.
     */
    public static final String CALLER = "tarn-caller";

    public static final String RIGHT = "tarn-right";
    public static final String PROOF = "tarn-proof";

    /** The headers that carry the databases of a confined caller, and the node that a caller signed in to. */
    public static final String DATABASES = "tarn-databases";

    public static final String SIGNED_IN_AT = "tarn-signed-in-at";

    public static PeerCall of(Address to, String path, byte[] content, Duration timeout) {
        return new PeerCall(to, path, NODE, Map.of(), out -> out.write(content), timeout, new Cancellation());
    }

    /** A request body, which is streamed. */
    @FunctionalInterface
    public interface BodyWriter {
        void writeTo(OutputStream out) throws IOException;
    }
}
