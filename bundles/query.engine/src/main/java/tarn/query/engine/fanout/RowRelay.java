package tarn.query.engine.fanout;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import tarn.api.command.Cancellation;
import tarn.api.error.TarnException;
import tarn.api.ledger.Member;
import tarn.api.load.ReplicaRelay;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;

/** Carries a table's rows between two members that cannot reach each other, so that one of them can answer for both. */
public record RowRelay(Peers peers, SilentNodes silent) {
    /** What the receiving member wants posted to the other next. The path is empty once it lacks nothing. */
    private record Errand(String path, byte[] request, String cursor) {}

    /**
     * Returns false if the source does not answer at all, or cannot read the database.
     *
     * @throws TarnException if it does, and yet the receiver cannot be brought up to date
     */
    boolean carry(Member source, Address receiver, TableName table, Duration patience, Cancellation stop) {
        if (silent.stillSilent(source.address())) {
            return false;
        }
        Trip trip = new Trip(peers, source, receiver, table, patience, stop);
        Errand first = trip.deliver("", InputStream.nullInputStream());
        byte[] status;
        try {
            PeerCall call = trip.toSource(first, SilentNodes.PATIENCE);
            status = silent.watch(source.address(), () -> peers.call(call, (headers, in) -> in.readAllBytes()));
        } catch (TarnException unheard) {
            stop.check();
            return false;
        }
        Errand errand = trip.deliver(first.cursor(), new ByteArrayInputStream(status));
        while (!errand.path().isEmpty()) {
            String cursor = errand.cursor();
            errand = peers.call(trip.toSource(errand, patience), (headers, rows) -> trip.deliver(cursor, rows));
        }
        return !errand.cursor().equals(ReplicaRelay.UNREADABLE);
    }

    private record Trip(
            Peers peers, Member source, Address receiver, TableName table, Duration patience, Cancellation stop) {
        PeerCall toSource(Errand errand, Duration timeout) {
            PeerCall.Content content = out -> out.write(errand.request());
            return new PeerCall(source.address(), errand.path(), PeerCall.NODE, Map.of(), content, timeout, stop);
        }

        Errand deliver(String cursor, InputStream reply) {
            Map<String, String> sent = new HashMap<>();
            sent.put(ReplicaRelay.DBMS, table.dbms());
            sent.put(ReplicaRelay.TABLE, table.table());
            sent.put(ReplicaRelay.SOURCE, Integer.toString(source.id()));
            sent.put(ReplicaRelay.CURSOR, cursor);
            return peers.call(
                    new PeerCall(receiver, ReplicaRelay.PATH, PeerCall.NODE, sent, reply::transferTo, patience, stop),
                    (headers, in) -> new Errand(
                            headers.getOrDefault(ReplicaRelay.NEXT_PATH, ""),
                            in.readAllBytes(),
                            headers.getOrDefault(ReplicaRelay.CURSOR, "")));
        }
    }
}
