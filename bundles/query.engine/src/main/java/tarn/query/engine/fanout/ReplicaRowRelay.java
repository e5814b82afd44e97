package tarn.query.engine.fanout;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import tarn.api.command.Cancellation;
import tarn.api.error.TarnException;
import tarn.api.ledger.ClusterMember;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.replication.ReplicaRelayProtocol;
import tarn.query.engine.task.PeerTimeoutTracker;
import tarn.query.engine.task.QualifiedTableName;

/** Relays a table's rows between two members that cannot reach each other, so that one of them can answer for both. */
public record ReplicaRowRelay(PeerClient peerClient, PeerTimeoutTracker peerTimeouts) {
    /**
     * The next request that the receiver wants sent to the source. The path is empty once the receiver has every row.
     */
    private record RelayStep(String path, byte[] request, String cursor) {}

    /**
     * Returns false if the source does not answer, or cannot read the database.
     *
     * @throws TarnException if the source answers but the receiver cannot be brought up to date
     */
    boolean relayRows(
            ClusterMember source,
            Address receiver,
            QualifiedTableName table,
            Duration timeout,
            Cancellation cancellation) {
        if (peerTimeouts.isStillUnresponsive(source.address())) {
            return false;
        }
        RelaySession session = new RelaySession(peerClient, source, receiver, table, timeout, cancellation);
        RelayStep first = session.deliverToReceiver("", InputStream.nullInputStream());
        byte[] status;
        try {
            PeerCall call = session.callToSource(first, PeerTimeoutTracker.FAILOVER_TIMEOUT);
            status = peerTimeouts.track(
                    source.address(), () -> peerClient.call(call, (headers, in) -> in.readAllBytes()));
        } catch (TarnException unreachable) {
            cancellation.check();
            return false;
        }
        RelayStep step = session.deliverToReceiver(first.cursor(), new ByteArrayInputStream(status));
        while (!step.path().isEmpty()) {
            String cursor = step.cursor();
            step = peerClient.call(
                    session.callToSource(step, timeout), (headers, rows) -> session.deliverToReceiver(cursor, rows));
        }
        return !step.cursor().equals(ReplicaRelayProtocol.UNREADABLE);
    }

    private record RelaySession(
            PeerClient peerClient,
            ClusterMember source,
            Address receiver,
            QualifiedTableName table,
            Duration timeout,
            Cancellation cancellation) {
        PeerCall callToSource(RelayStep step, Duration timeout) {
            PeerCall.BodyWriter bodyWriter = out -> out.write(step.request());
            return new PeerCall(
                    source.address(), step.path(), PeerCall.NODE, Map.of(), bodyWriter, timeout, cancellation);
        }

        RelayStep deliverToReceiver(String cursor, InputStream reply) {
            Map<String, String> sent = new HashMap<>();
            sent.put(ReplicaRelayProtocol.DBMS, table.dbms());
            sent.put(ReplicaRelayProtocol.TABLE, table.table());
            sent.put(ReplicaRelayProtocol.SOURCE, Integer.toString(source.id()));
            sent.put(ReplicaRelayProtocol.CURSOR, cursor);
            return peerClient.call(
                    new PeerCall(
                            receiver,
                            ReplicaRelayProtocol.PATH,
                            PeerCall.NODE,
                            sent,
                            reply::transferTo,
                            timeout,
                            cancellation),
                    (headers, in) -> new RelayStep(
                            headers.getOrDefault(ReplicaRelayProtocol.NEXT_PATH, ""),
                            in.readAllBytes(),
                            headers.getOrDefault(ReplicaRelayProtocol.CURSOR, "")));
        }
    }
}
