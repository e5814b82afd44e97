package tarn.network;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.eclipse.jetty.client.HttpResponseException;
import tarn.api.command.Output;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.kit.json.Json;
import tarn.network.PeerExchange.ReplyHead;

/** Turns the failures of a call into errors that name the peer and the remedy. */
final class PeerErrors {
    private static final int MAX_ERROR_BYTES = 1 << 20;

    /** How Jetty's parser reports the first byte of a TLS alert, and a reply that ends inside its headers. */
    private static final String TLS_ALERT = "CNTL=0x15";

    private static final String EARLY_EOF = "Early EOF";

    private PeerErrors() {}

    /** The peer's own error, from a reply other than 200. */
    static TarnException fromReply(Address peer, ReplyHead head, InputStream reply) throws IOException {
        byte[] body = reply.readNBytes(MAX_ERROR_BYTES);
        JsonNode error = Output.JSON.equals(head.headers().get("content-type"))
                ? Json.tree(new ByteArrayInputStream(body))
                : Json.tree(Map.of());
        if (!error.has("err_code")) {
            return new TarnException(
                    ErrorCode.UNREACHABLE,
                    peer + " answered HTTP " + head.status() + ", and is not a node's peer port. Check the address.");
        }
        return new TarnException(
                ErrorCode.of(error.path("err_code").asInt()),
                error.path("err_text").asText());
    }

    /** Rewords the failures whose text from Jetty is a dump of its connection. */
    static IOException fromJetty(Throwable failure) {
        IOException reworded;
        String parserError = failure instanceof HttpResponseException ? String.valueOf(failure.getCause()) : "";
        if (failure instanceof EOFException
                || failure instanceof ClosedChannelException
                || parserError.contains(EARLY_EOF)) {
            reworded = new EOFException("it closed the connection before its reply was complete");
        } else if (failure instanceof HttpResponseException) {
            reworded = new ProtocolException(
                    parserError.contains(TLS_ALERT)
                            ? "it has a network key, and this node has none. Run every node with the same --network-key"
                            : "what answers there is not a node's peer port. Check the address");
        } else if (failure instanceof IOException clear) {
            return clear;
        } else {
            reworded = new IOException(failure.toString());
        }
        reworded.initCause(failure);
        return reworded;
    }

    /**
     * @param mayHaveArrived if not, the error's cause is a {@link ConnectException}, so the caller may try elsewhere
     */
    static TarnException unreachable(Address peer, IOException failure, boolean mayHaveArrived) {
        if (failure.getCause() instanceof TarnException local) {
            return local;
        }
        String reason = Objects.requireNonNullElse(failure.getMessage(), "the call was interrupted");
        if (failure instanceof SSLException) {
            reason = "TLS failed (" + reason + "). Run every node with the same --network-key";
        } else if (failure instanceof UnknownHostException) {
            reason = "its host name is unknown. Check the address";
        } else if (!reason.contains(". ")) {
            reason += ". Check that the node is running and can be reached";
        }
        Throwable cause = mayHaveArrived ? failure : new ConnectException(failure.getMessage()).initCause(failure);
        return new TarnException(ErrorCode.UNREACHABLE, "Cannot reach " + peer + ": " + reason + ".", cause);
    }
}
