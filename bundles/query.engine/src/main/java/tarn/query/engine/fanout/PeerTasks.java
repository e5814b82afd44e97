package tarn.query.engine.fanout;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Map;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.api.query.ScanReport;
import tarn.columns.codec.BlockCodec;
import tarn.kit.Json;

/**
 * Both ends of a task that is sent to a peer. The reply is a stream of blocks and then one JSON object, which holds the
 * scan's report or its error: by then the status has long been sent.
 */
public final class PeerTasks {
    public static final Route ROUTE = Route.peer("/fragment", Right.READER);

    private final Peers peers;
    private final LocalTasks local;

    public PeerTasks(Peers peers, LocalTasks local) {
        this.peers = peers;
        this.local = local;
    }

    ScanReport ask(Task task, Caller caller, Duration patience, Cancellation cancellation, BlockSink sink) {
        byte[] body = TaskCodec.encode(task);
        var call = new PeerCall(
                task.address(), ROUTE.path(), caller, Map.of(), out -> out.write(body), patience, cancellation);
        return peers.call(call, (headers, in) -> BlockCodec.readAll(in, sink) ? ending(in) : ScanReport.NONE);
    }

    private static ScanReport ending(InputStream in) throws IOException {
        JsonNode ending = Json.tree(new ByteArrayInputStream(in.readAllBytes()));
        if (ending.has("err_code")) {
            throw new TarnException(
                    ErrorCode.of(ending.path("err_code").asInt()),
                    ending.path("err_text").asText());
        }
        if (!ending.has("statement")) {
            throw new EOFException("the reply ended before its report");
        }
        return new ScanReport(
                ending.path("chunksSkipped").asLong(),
                ending.path("chunksSummarised").asLong(),
                ending.path("chunksScanned").asLong(),
                ending.path("statement").asText());
    }

    public void serve(Exchange exchange) throws IOException {
        // A hang-up is noticed only once the request has been read to its end.
        Task task = TaskCodec.decode(
                Json.tree(new ByteArrayInputStream(exchange.body().readAllBytes())));
        OutputStream out = exchange.output().open("application/octet-stream", Map.of());
        Object ending;
        try {
            ending = local.run(task, exchange.cancellation(), block -> {
                try {
                    BlockCodec.write(out, block);
                    return true;
                } catch (IOException gone) {
                    throw new TarnException(ErrorCode.CANCELLED, "The node that sent the query hung up.", gone);
                }
            });
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
            ending = Map.of("err_code", failure.code().number(), "err_text", failure.getMessage());
        }
        BlockCodec.writeEnd(out);
        out.write(Json.bytes(ending));
    }
}
