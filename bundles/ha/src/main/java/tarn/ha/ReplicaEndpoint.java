package tarn.ha;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.command.Right;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.Home;
import tarn.api.replication.ReplicaRelayProtocol;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.RowSegment;
import tarn.ha.protocol.BlockSpool;
import tarn.ha.protocol.DigestScope;
import tarn.ha.protocol.OwnCluster;
import tarn.ha.protocol.PullRequest;
import tarn.ha.protocol.ReplicaClient;
import tarn.ha.protocol.ReplicaClient.ReplicaRequestHeader;
import tarn.ha.protocol.ReplicaStatus;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.protocol.ReplicationCodec;
import tarn.ha.protocol.ReplicationPayload;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicaMonitor;
import tarn.ha.state.ReplicationSettings;

/** Answers the status, push, pull, digest and relay calls of the cluster's other members. */
record ReplicaEndpoint(
        NetworkTopology topology,
        Home home,
        LocalReplica local,
        ReplicationSettings settings,
        ReplicaMonitor replicas,
        ReplicaRelayEndpoint relay,
        ReplicaContentComparator comparator)
        implements Endpoint {
    private static final List<Route> ROUTES = List.of(
            Route.peer(ReplicaClient.STATUS_PATH, Right.WRITER),
            Route.peer(ReplicaClient.PUSH_PATH, Right.WRITER),
            Route.peer(ReplicaClient.PULL_PATH, Right.WRITER),
            Route.peer(ReplicaClient.DIGEST_PATH, Right.WRITER),
            Route.peer(ReplicaRelayProtocol.PATH, Right.WRITER));

    @Override
    public List<Route> routes() {
        return ROUTES;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (exchange.path().equals(ReplicaRelayProtocol.PATH)) {
            relay.handle(exchange);
            return;
        }
        DataInputStream in = new DataInputStream(exchange.body());
        ReplicaRequestHeader header = ReplicaRequestHeader.read(in);
        OwnCluster.requireAddressedHere(topology, header.cluster(), header.to());
        Optional<RemoteReplica> caller = replicas.find(header.from());
        caller.ifPresent(replica -> replica.onCall(header.runId()));
        switch (exchange.path()) {
            case ReplicaClient.STATUS_PATH -> answerStatus(in, caller).write(openReply(exchange));
            case ReplicaClient.PUSH_PATH -> {
                List<Long> rowIds = receivePush(in, caller);
                DataOutputStream out = openReply(exchange);
                ReplicationCodec.writeList(out, rowIds, out::writeLong);
            }
            case ReplicaClient.DIGEST_PATH -> {
                long digest = comparator.digest(DigestScope.read(in), exchange.cancellation());
                openReply(exchange).writeLong(digest);
            }
            default -> {
                PullRequest pull = PullRequest.read(in);
                ReplicationPayload payload =
                        local.nextPayload(pull.table(), pull.origin(), pull.after(), pull.sinceMicros());
                payload.write(openReply(exchange, payload.version()));
                caller.ifPresent(replica -> replica.rowsSent.addAndGet(payload.rows()));
            }
        }
    }

    private ReplicaStatus answerStatus(DataInputStream in, Optional<RemoteReplica> caller) throws IOException {
        replicas.applyDrops(ReplicationCodec.readDrops(in), Map.of());
        boolean pushing = settings.isDistributing()
                && caller.filter(RemoteReplica::grantLease).isPresent();
        boolean reachesCaller =
                caller.filter(replica -> !replica.isUnreachable()).isPresent();
        return local.status(pushing, reachesCaller, local.drops());
    }

    private List<Long> receivePush(DataInputStream in, Optional<RemoteReplica> caller) throws IOException {
        try (BlockSpool spool = new BlockSpool(home)) {
            ReplicationPayload payload = ReplicationPayload.read(in, spool);
            try {
                long rows = local.applyPayload(payload);
                caller.ifPresent(replica -> replica.rowsReceived.addAndGet(rows));
            } finally {
                caller.ifPresent(replica -> recordSenderMarks(replica, payload));
            }
            List<Long> rowIds = new ArrayList<>();
            for (RowSegment segment : payload.segments()) {
                rowIds.add(local.lastRowId(new ReplicatedTable(payload.dbms(), segment.table()), segment.member()));
            }
            return rowIds;
        }
    }

    /** A payload shows what its sender holds, even if it could not be stored here. */
    private void recordSenderMarks(RemoteReplica sender, ReplicationPayload payload) {
        for (RowSegment segment : payload.segments()) {
            ReplicatedTable table = new ReplicatedTable(payload.dbms(), segment.table());
            sender.recordMarks(table, Map.of(segment.member(), segment.upTo()));
            if (segment.senderMarks() != null) {
                // Until the sender's changes are here, a key may have two rows.
                sender.recordMarks(table, HighWaterMarks.ofChanges(segment.senderMarks()));
            }
            if (sender.refreshLag(table, local) > 0) {
                replicas.wakeCatchUp();
            }
        }
    }

    private static DataOutputStream openReply(Exchange exchange) throws IOException {
        return openReply(exchange, ReplicationCodec.FIRST_VERSION);
    }

    private static DataOutputStream openReply(Exchange exchange, int version) throws IOException {
        DataOutputStream out = new DataOutputStream(exchange.output().open("application/octet-stream", Map.of()));
        out.writeByte(version);
        return out;
    }
}
