package tarn.query.engine.fanout;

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
import tarn.api.ledger.Member;
import tarn.api.ledger.UnheardMember;
import tarn.api.net.Address;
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
    public static final Route ROUTE = Route.peer("/fragment", Right.READER).confining();

    private final Peers peers;
    private final LocalTasks local;
    private final SilentNodes silent;

    public PeerTasks(Peers peers, LocalTasks local, SilentNodes silent) {
        this.peers = peers;
        this.local = local;
        this.silent = silent;
    }

    TaskResult ask(Task task, Caller caller, Duration patience, Cancellation cancellation, BlockSink sink) {
        byte[] body = TaskCodec.encode(task);
        var call = new PeerCall(
                task.address(), ROUTE.path(), caller, Map.of(), out -> out.write(body), patience, cancellation);
        return silent.watch(
                task.address(),
                () -> peers.call(
                        call,
                        (headers, in) -> BlockCodec.readAll(in, sink) ? ending(in) : TaskResult.of(ScanReport.NONE)));
    }

    private static TaskResult ending(InputStream in) throws IOException {
        JsonNode ending = Json.tree(new ByteArrayInputStream(in.readAllBytes()));
        if (ending.has("err_code")) {
            throw new TarnException(
                    ErrorCode.of(ending.path("err_code").asInt()),
                    ending.path("err_text").asText());
        }
        if (!ending.has("statement")) {
            throw new EOFException("the reply ended before its report");
        }
        ScanReport report = new ScanReport(
                ending.path("chunksSkipped").asLong(),
                ending.path("chunksSummarised").asLong(),
                ending.path("chunksScanned").asLong(),
                ending.path("statement").asText());
        List<UnheardMember> unreached = ending.path("unreached")
                .valueStream()
                .map(PeerTasks::unheardMember)
                .toList();
        return new TaskResult(
                report,
                unreached,
                ending.path("member").asInt(),
                ending.path("cluster").asText());
    }

    private static UnheardMember unheardMember(JsonNode json) {
        Address address = Address.parse(json.path("address").asText());
        return new UnheardMember(
                new Member(json.path("member").asInt(), json.path("name").asText(), address, false),
                json.path("heard").asLong());
    }

    private static Map<String, Object> plain(UnheardMember unheard) {
        Member member = unheard.member();
        return Map.of(
                "member", member.id(),
                "name", member.name(),
                "address", member.address().toString(),
                "heard", unheard.lastHeardMicros());
    }

    private static Map<String, Object> plain(TaskResult result) {
        ScanReport report = result.report();
        return Map.of(
                "chunksSkipped", report.chunksSkipped(),
                "chunksSummarised", report.chunksSummarised(),
                "chunksScanned", report.chunksScanned(),
                "statement", report.statement(),
                "unreached", result.unreached().stream().map(PeerTasks::plain).toList(),
                "member", result.member(),
                "cluster", result.cluster());
    }

    public void serve(Exchange exchange) throws IOException {
        // A hang-up is noticed only once the request has been read to its end.
        Task task = TaskCodec.decode(
                Json.tree(new ByteArrayInputStream(exchange.body().readAllBytes())));
        exchange.caller().checkDatabase(task.dbms());
        OutputStream out = exchange.output().open("application/octet-stream", Map.of());
        Object ending;
        try {
            ending = plain(local.run(task, exchange.cancellation(), block -> {
                try {
                    BlockCodec.write(out, block);
                    return true;
                } catch (IOException gone) {
                    throw new TarnException(ErrorCode.CANCELLED, "The node that sent the query hung up.", gone);
                }
            }));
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
