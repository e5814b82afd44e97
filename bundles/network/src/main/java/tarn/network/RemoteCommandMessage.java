package tarn.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import tarn.api.command.Caller;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Route;
import tarn.kit.json.Json;

/** A command on its way to a peer: a line of JSON, and then the body of the request that brought it. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record RemoteCommandMessage(String line, boolean readOnly, Map<String, String> headers, byte[] body) {
    static final Route ROUTE = Route.peer("/command", Right.ANY).confining();

    /** The body is held in memory, since it is sent to each peer. */
    static final int MAX_BODY_BYTES = 1 << 20;

    private static final int MAX_MESSAGE_BYTES = 8 * MAX_BODY_BYTES;
    private static final int VERSION = 2;

    /** Nodes that read only this version know neither senders nor confined callers, and would take them for readers. */
    private static final int UNCONFINED_VERSION = 1;

    static RemoteCommandMessage readOnlyCommand(String line) {
        return new RemoteCommandMessage(line, true, Map.of(), new byte[0]);
    }

    void writeTo(OutputStream out, Caller caller) throws IOException {
        int version = caller.confined() || !caller.right().includes(Right.READER) ? VERSION : UNCONFINED_VERSION;
        out.write(Json.toBytes(Map.of("version", version, "line", line, "read_only", readOnly, "headers", headers)));
        out.write('\n');
        out.write(body);
    }

    static RemoteCommandMessage read(InputStream in) throws IOException {
        byte[] all = in.readNBytes(MAX_MESSAGE_BYTES);
        if (in.read() >= 0) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE, "The command is too large to send on. Send it to the node itself.");
        }
        int end = 0;
        while (end < all.length && all[end] != '\n') {
            end++;
        }
        JsonNode head = Json.tree("The command", new String(all, 0, end, UTF_8));
        if (head.path("version").asInt() > VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "The command came in format " + head.path("version") + ", which this node predates. Upgrade it.");
        }
        Map<String, String> headers = new HashMap<>();
        head.path("headers")
                .properties()
                .forEach(
                        header -> headers.put(header.getKey(), header.getValue().asText()));
        return new RemoteCommandMessage(
                head.path("line").asText(),
                head.path("read_only").asBoolean(true),
                headers,
                Arrays.copyOfRange(all, Math.min(end + 1, all.length), all.length));
    }
}
