package tarn.query.engine.task;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import tarn.api.command.Right;
import tarn.api.data.Block;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.columns.codec.BlockCodec;
import tarn.columns.memory.QueryMemoryScope;
import tarn.columns.vector.BlockOps;
import tarn.kit.function.FunctionLender;
import tarn.kit.json.Json;

/** Runs the tasks that peers send. The reply is a stream of blocks and then a {@linkplain TaskTrailerCodec trailer}. */
public final class FragmentTaskServer {
    public static final Route ROUTE = Route.peer("/fragment", Right.READER).confining();

    /** The header of a task whose query has begun its reply, and so must not be refused for lack of memory. */
    static final String ANSWERING = "tarn-answering";

    private final LocalTaskRunner localRunner;
    private final FunctionLender functions;

    public FragmentTaskServer(LocalTaskRunner localRunner, FunctionLender functions) {
        this.functions = functions;
        this.localRunner = localRunner;
    }

    public void serve(Exchange exchange) throws IOException {
        // The server notices a disconnect only after the request has been read to its end.
        JsonNode json = Json.tree(new ByteArrayInputStream(exchange.body().readAllBytes()));
        functions.lend(catalog -> serve(FragmentTaskCodec.decode(json, catalog), exchange));
    }

    private void serve(FragmentTask task, Exchange exchange) throws IOException {
        exchange.caller().checkDatabase(task.dbms());
        OutputStream out = exchange.output().open("application/octet-stream", Map.of());
        Object trailer;
        try (QueryMemoryScope memory = QueryMemoryScope.ofFragment(exchange.cancellation())) {
            if (exchange.header(ANSWERING).isPresent()) {
                memory.markAnswering();
            }
            trailer = TaskTrailerCodec.toJson(localRunner.run(task, exchange.cancellation(), block -> {
                memory.markAnswering();
                writeInSlices(out, block);
                return true;
            }));
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.CANCELLED) {
                throw failure;
            }
            trailer = TaskTrailerCodec.toJson(failure);
        }
        BlockCodec.writeEnd(out);
        out.write(Json.toBytes(trailer));
    }

    /** The node that asked holds a few blocks of every site at once, and its heap may be smaller than this one. */
    private static void writeInSlices(OutputStream out, Block block) {
        BlockOps.pushInSlices(block, slice -> {
            try {
                BlockCodec.write(out, slice);
                return true;
            } catch (IOException disconnected) {
                throw new TarnException(ErrorCode.CANCELLED, "The node that sent the query hung up.", disconnected);
            }
        });
    }
}
