package tarn.influx.endpoint;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.NetworkTopology;
import tarn.api.load.LoadResult;
import tarn.api.load.RowIntake;

/** Takes line protocol at the paths of InfluxDB 1, 2 and 3. */
@Component(service = Endpoint.class)
public final class InfluxWriteEndpoint implements Endpoint {
    private static final int MAX_BLANK_BODY = 16;
    private static final int MAX_COLUMNS_LISTED = 10;

    private final RowIntake intake;
    private final NetworkTopology topology;

    @Activate
    public InfluxWriteEndpoint(@Reference RowIntake intake, @Reference NetworkTopology topology) {
        this.intake = intake;
        this.topology = topology;
    }

    @Override
    public List<Route> routes() {
        return Arrays.stream(InfluxApi.values())
                .map(api -> Route.rest("POST", api.path, Right.SENDER).confining())
                .toList();
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        try {
            exchange.reply(204, Output.TEXT, write(exchange), new byte[0]);
        } catch (TarnException failure) {
            throw WriteFailures.forClient(failure, exchange.caller());
        }
    }

    /** Returns the headers of the reply, which say what PUT's body would. */
    private Map<String, String> write(Exchange exchange) throws IOException {
        WriteParameters parameters = WriteParameters.of(exchange);
        PushbackInputStream body = new PushbackInputStream(exchange.body(), MAX_BLANK_BODY + 1);
        byte[] head = body.readNBytes(MAX_BLANK_BODY + 1);
        // Clients test their settings by writing no points.
        if (head.length <= MAX_BLANK_BODY && new String(head, ISO_8859_1).isBlank()) {
            return Map.of("Tarn-Rows", "0");
        }
        body.unread(head);
        LoadResult result = intake.ingest(parameters.request(), body);
        if (result.rejected() > 0) {
            throw partialWrite("%d stored, %d rejected. %s"
                    .formatted(result.rows(), result.rejected(), String.join("; ", result.errors())));
        }
        checkCopies(parameters.consistency(), result.copies());
        return headersOf(result);
    }

    private void checkCopies(WriteConsistency consistency, int copies) {
        if (copies == 0 || consistency == WriteConsistency.ONE) {
            return;
        }
        int members =
                topology.ownCluster().map(cluster -> cluster.members().size()).orElse(1);
        if (copies < consistency.copiesNeeded(members)) {
            throw partialWrite(
                    "the rows are stored on %d of the cluster's %d members, fewer than 'consistency' asks for. The others will catch up, so do not send them again."
                            .formatted(copies, members));
        }
    }

    private static Map<String, String> headersOf(LoadResult result) {
        Map<String, String> headers = new HashMap<>();
        headers.put("Tarn-Rows", Long.toString(result.rows()));
        if (result.duplicate()) {
            headers.put("Tarn-Duplicate", "true");
        }
        if (!result.keptAsText().isEmpty()) {
            headers.put(
                    "Tarn-Kept-As-Text",
                    result.keptAsText().entrySet().stream()
                            .limit(MAX_COLUMNS_LISTED)
                            .map(column -> column.getKey() + "=" + column.getValue())
                            .collect(Collectors.joining(", ")));
        }
        if (result.copies() > 0) {
            headers.put("Tarn-Copies", Integer.toString(result.copies()));
        }
        return headers;
    }

    /** InfluxDB's own status and words, by which its clients know to report the write and not to repeat it. */
    private static TarnException partialWrite(String what) {
        return new TarnException(ErrorCode.BAD_DATA, "partial write: " + what);
    }
}
