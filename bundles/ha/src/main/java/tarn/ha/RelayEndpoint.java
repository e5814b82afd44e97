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
import tarn.api.load.ReplicaRelay;
import tarn.api.net.PeerCall;
import tarn.api.store.Holdings;
import tarn.kit.Names;

/** Fetches a table's rows from a member that this one cannot reach, through a node that reaches both. */
record RelayEndpoint(Shelf shelf, Duties duties, Replicas replicas, Link link) {
    /** The cursor while the other's status is awaited. After that it lists the rows that are still wanted. */
    private static final String STATUS_AWAITED = "status";

    private static final String BYTES = "application/octet-stream";

    void handle(Exchange exchange) throws IOException {
        TableKey table = new TableKey(
                Names.database(exchange.header(ReplicaRelay.DBMS).orElse("")),
                Names.table(exchange.header(ReplicaRelay.TABLE).orElse("")));
        Replica source = exchange.header(ReplicaRelay.SOURCE)
                .flatMap(id -> replicas.find(Integer.parseInt(id)))
                .orElseThrow(() -> new TarnException(ErrorCode.BUSY, "The cluster's members have just changed."));
        Optional<String> cursor = exchange.header(ReplicaRelay.CURSOR);
        if (cursor.isEmpty()) {
            send(exchange, Link.STATUS, link.statusRequest(source.member(), shelf.drops()), STATUS_AWAITED);
            return;
        }
        DataInputStream in = new DataInputStream(exchange.body());
        Wire.readVersion(in, "The reply of " + source.member().name());
        TreeMap<Integer, Long> wanted = new TreeMap<>();
        if (cursor.get().equals(STATUS_AWAITED)) {
            Status status = Status.read(in);
            shelf.apply(status.drops());
            source.learn(status, shelf);
            if (status.unavailable().contains(table.dbms())) {
                exchange.reply(200, BYTES, Map.of(ReplicaRelay.CURSOR, ReplicaRelay.UNREADABLE), new byte[0]);
                return;
            }
            wanted.putAll(Holdings.max(
                    status.holdings().getOrDefault(table, Map.of()),
                    status.lost().getOrDefault(table, Map.of())));
        } else {
            wanted.putAll(Holdings.parse(cursor.get()));
            takeRows(in, source, table);
        }
        wanted.entrySet().removeIf(origin -> shelf.held(table, origin.getKey()) >= origin.getValue());
        if (wanted.isEmpty()) {
            exchange.reply(200, BYTES, Map.of(), new byte[0]);
        } else if (duties.consuming()) {
            int origin = wanted.firstKey();
            PeerCall.Content pull =
                    link.pullRequest(source.member(), table, origin, shelf.held(table, origin), Duties.ALWAYS);
            send(exchange, Link.PULL, pull, Holdings.text(wanted));
        } else {
            throw behind(source, table, "its consumer is not running");
        }
    }

    private void takeRows(DataInputStream in, Replica source, TableKey table) throws IOException {
        try (BlockSpool spool = link.newSpool()) {
            Parcel parcel = Parcel.read(in, spool);
            source.rowsReceived.addAndGet(shelf.accept(parcel));
            if (parcel.rows() == 0) {
                throw behind(source, table, "that member cannot supply them");
            }
        }
    }

    private static TarnException behind(Replica source, TableKey table, String why) {
        return new TarnException(
                ErrorCode.BUSY,
                "This member may lack rows of %s that %s holds, and %s."
                        .formatted(table, source.member().name(), why));
    }

    private static void send(Exchange exchange, String path, PeerCall.Content request, String cursor)
            throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        request.writeTo(bytes);
        exchange.reply(
                200, BYTES, Map.of(ReplicaRelay.NEXT_PATH, path, ReplicaRelay.CURSOR, cursor), bytes.toByteArray());
    }
}
