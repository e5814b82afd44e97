package tarn.query.engine.task;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Right;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.UnheardMember;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.query.ScanReport;
import tarn.columns.codec.BlockCodec;
import tarn.kit.json.Json;

/**
 * Both ends of a task that is sent to a peer. The reply is a stream of blocks and then one JSON object, which holds the
 * scan's report or its error: by then the status has long been sent.
 */
public final class RemoteTaskRunner {
    public static final Route ROUTE = Route.peer("/fragment", Right.READER).confining();

    private final PeerClient peerClient;
    private final LocalTaskRunner localRunner;
    private final PeerTimeoutTracker peerHealth;

    public RemoteTaskRunner(PeerClient peerClient, LocalTaskRunner localRunner, PeerTimeoutTracker peerHealth) {
        this.peerClient = peerClient;
        this.localRunner = localRunner;
        this.peerHealth = peerHealth;
    }

    public FragmentTaskResult run(
            FragmentTask task, Caller caller, Duration timeout, Cancellation cancellation, BlockSink sink) {
        byte[] body = FragmentTaskCodec.encode(task);
        var call = new PeerCall(
                task.address(), ROUTE.path(), caller, Map.of(), out -> out.write(body), timeout, cancellation);
        return peerHealth.track(
                task.address(),
                () -> peerClient.call(
                        call,
                        (headers, in) -> BlockCodec.readAll(in, sink)
                                ? readTrailer(in)
                                : FragmentTaskResult.of(ScanReport.NONE)));
    }

    private static FragmentTaskResult readTrailer(InputStream in) throws IOException {
        JsonNode trailer = Json.tree(new ByteArrayInputStream(in.readAllBytes()));
        if (trailer.has("err_code")) {
            throw new TarnException(
                    ErrorCode.of(trailer.path("err_code").asInt()),
                    trailer.path("err_text").asText());
        }
        if (!trailer.has("statement")) {
            throw new EOFException("the reply ended before its report");
        }
        ScanReport report = new ScanReport(
                trailer.path("chunksSkipped").asLong(),
                trailer.path("chunksSummarised").asLong(),
                trailer.path("chunksScanned").asLong(),
                trailer.path("statement").asText());
        List<UnheardMember> unreached = trailer.path("unreached")
                .valueStream()
                .map(RemoteTaskRunner::unheardFromJson)
                .toList();
        return new FragmentTaskResult(
                report,
                unreached,
                trailer.path("member").asInt(),
                trailer.path("cluster").asText());
    }

    private static UnheardMember unheardFromJson(JsonNode json) {
        Address address = Address.parse(json.path("address").asText());
        return new UnheardMember(
                new ClusterMember(json.path("member").asInt(), json.path("name").asText(), address, false),
                json.path("heard").asLong());
    }

    private static Map<String, Object> toJson(UnheardMember unheard) {
        ClusterMember member = unheard.member();
        return Map.of(
                "member", member.id(),
                "name", member.name(),
                "address", member.address().toString(),
                "heard", unheard.lastHeardMicros());
    }

    private static Map<String, Object> toJson(FragmentTaskResult result) {
        ScanReport report = result.report();
        return Map.of(
                "chunksSkipped", report.chunksSkipped(),
                "chunksSummarised", report.chunksSummarised(),
                "chunksScanned", report.chunksScanned(),
                "statement", report.statement(),
                "unreached",
                        result.unreached().stream()
                                .map(RemoteTaskRunner::toJson)
                                .toList(),
                "member", result.member(),
                "cluster", result.cluster());
    }

    public void serve(Exchange exchange) throws IOException {
        // A hang-up is noticed only once the request has been read to its end.
        FragmentTask task = FragmentTaskCodec.decode(
                Json.tree(new ByteArrayInputStream(exchange.body().readAllBytes())));
        exchange.caller().checkDatabase(task.dbms());
        OutputStream out = exchange.output().open("application/octet-stream", Map.of());
        Object trailer;
        try {
            trailer = toJson(localRunner.run(task, exchange.cancellation(), block -> {
                try {
                    BlockCodec.write(out, block);
                    return true;
                } catch (IOException disconnected) {
                    throw new TarnException(ErrorCode.CANCELLED, "The node that sent the query hung up.", disconnected);
                }
            }));
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
            trailer = Map.of("err_code", failure.code().number(), "err_text", failure.getMessage());
        }
        BlockCodec.writeEnd(out);
        out.write(Json.toBytes(trailer));
    }
}
