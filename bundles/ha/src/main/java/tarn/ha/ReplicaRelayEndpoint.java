package tarn.ha;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.api.net.PeerCall;
import tarn.api.replication.ReplicaRelayProtocol;
import tarn.api.store.HighWaterMarks;
import tarn.ha.protocol.BlockSpool;
import tarn.ha.protocol.PullRequest;
import tarn.ha.protocol.ReplicaClient;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationCodec;
import tarn.ha.protocol.ReplicationPayload;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicaMonitor;
import tarn.ha.state.ReplicationSettings;
import tarn.kit.schema.IdentifierRules;

/** Fetches a table's rows from a member that this one cannot reach, through a node that reaches both. */
record ReplicaRelayEndpoint(
        LocalReplica local, ReplicationSettings settings, ReplicaMonitor replicas, ReplicaClient client) {
    /**
     * The cursor until the source's status arrives. After that, the cursor lists the high-water marks still to be
     * fetched.
     */
    private static final String STATUS_AWAITED = "status";

    private static final String CONTENT_TYPE = "application/octet-stream";

    void handle(Exchange exchange) throws IOException {
        ReplicatedTable table = new ReplicatedTable(
                IdentifierRules.database(
                        exchange.header(ReplicaRelayProtocol.DBMS).orElse("")),
                IdentifierRules.storedTable(
                        exchange.header(ReplicaRelayProtocol.TABLE).orElse("")));
        RemoteReplica source = exchange.header(ReplicaRelayProtocol.SOURCE)
                .flatMap(id -> replicas.find(Integer.parseInt(id)))
                .orElseThrow(() -> new TarnException(ErrorCode.BUSY, "The cluster's members have just changed."));
        Optional<String> cursor = exchange.header(ReplicaRelayProtocol.CURSOR);
        if (cursor.isEmpty()) {
            replyWithNextRequest(
                    exchange,
                    ReplicaClient.STATUS_PATH,
                    client.statusRequest(source.member(), local.drops()),
                    STATUS_AWAITED);
            return;
        }
        DataInputStream in = new DataInputStream(exchange.body());
        ReplicationCodec.readVersion(in, "The reply of " + source.member().name());
        TreeMap<Integer, Long> wanted = new TreeMap<>();
        if (cursor.get().equals(STATUS_AWAITED)) {
            ReplicaStatus status = ReplicaStatus.read(in);
            local.applyDrops(status.drops(), each -> status.highWaterMarks().getOrDefault(each, Map.of()));
            source.applyStatus(status, local);
            if (status.unavailable().contains(table.dbms())) {
                exchange.reply(
                        200,
                        CONTENT_TYPE,
                        Map.of(ReplicaRelayProtocol.CURSOR, ReplicaRelayProtocol.UNREADABLE),
                        new byte[0]);
                return;
            }
            wanted.putAll(HighWaterMarks.max(
                    status.highWaterMarks().getOrDefault(table, Map.of()),
                    status.lost().getOrDefault(table, Map.of())));
        } else {
            wanted.putAll(HighWaterMarks.parse(cursor.get()));
            applyRows(in, source, table);
        }
        wanted.entrySet().removeIf(origin -> local.lastRowId(table, origin.getKey()) >= origin.getValue());
        if (wanted.isEmpty()) {
            exchange.reply(200, CONTENT_TYPE, Map.of(), new byte[0]);
        } else if (settings.isConsuming()) {
            int origin = HighWaterMarks.rowsFirst(wanted).firstKey();
            PeerCall.BodyWriter pull = client.pullRequest(
                    source.member(),
                    new PullRequest(table, origin, local.lastRowId(table, origin), ReplicationSettings.NO_START_DATE));
            replyWithNextRequest(exchange, ReplicaClient.PULL_PATH, pull, HighWaterMarks.format(wanted));
        } else {
            throw behindError(source, table, "its consumer is not running");
        }
    }

    private void applyRows(DataInputStream in, RemoteReplica source, ReplicatedTable table) throws IOException {
        try (BlockSpool spool = client.newSpool()) {
            ReplicationPayload payload = ReplicationPayload.read(in, spool);
            source.rowsReceived.addAndGet(local.applyPayload(payload));
            if (payload.segments().stream()
                    .allMatch(segment -> local.lastRowId(table, segment.member()) <= segment.after())) {
                throw behindError(source, table, "that member cannot supply them");
            }
        }
    }

    private static TarnException behindError(RemoteReplica source, ReplicatedTable table, String reason) {
        return new TarnException(
                ErrorCode.BUSY,
                "This member may lack rows of %s that %s holds, and %s."
                        .formatted(table, source.member().name(), reason));
    }

    private static void replyWithNextRequest(Exchange exchange, String path, PeerCall.BodyWriter request, String cursor)
            throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        request.writeTo(bytes);
        exchange.reply(
                200,
                CONTENT_TYPE,
                Map.of(ReplicaRelayProtocol.NEXT_PATH, path, ReplicaRelayProtocol.CURSOR, cursor),
                bytes.toByteArray());
    }
}
