package tarn.ha;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Topology;
import tarn.api.load.ReplicaRelay;
import tarn.api.node.Home;
import tarn.api.store.Segment;
import tarn.ha.Link.Envelope;

/** Answers the other members of the cluster. */
record ReplicaEndpoint(
        Topology topology,
        Home home,
        Shelf shelf,
        Duties duties,
        Replicas replicas,
        RelayEndpoint relay,
        ContentCheck content)
        implements Endpoint {
    private static final List<Route> ROUTES = List.of(
            Route.peer(Link.STATUS, Right.WRITER),
            Route.peer(Link.PUSH, Right.WRITER),
            Route.peer(Link.PULL, Right.WRITER),
            Route.peer(Link.DIGEST, Right.WRITER),
            Route.peer(ReplicaRelay.PATH, Right.WRITER));

    @Override
    public List<Route> routes() {
        return ROUTES;
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (exchange.path().equals(ReplicaRelay.PATH)) {
            relay.handle(exchange);
            return;
        }
        DataInputStream in = new DataInputStream(exchange.body());
        Envelope envelope = Envelope.read(in);
        boolean meant = envelope.to() == topology.memberId()
                && topology.ownCluster().map(Cluster::id).equals(Optional.of(envelope.cluster()));
        if (!meant) {
            throw new TarnException(
                    ErrorCode.UNREACHABLE,
                    "The node at this address is not member %d of the caller's cluster. If that member is gone, drop its policy."
                            .formatted(envelope.to()));
        }
        Optional<Replica> caller = replicas.find(envelope.from());
        caller.ifPresent(replica -> replica.calledFrom(envelope.run()));
        switch (exchange.path()) {
            case Link.STATUS -> status(in, caller).write(reply(exchange));
            case Link.PUSH -> {
                List<Long> held = receive(in, caller);
                DataOutputStream out = reply(exchange);
                Wire.writeList(out, held, out::writeLong);
            }
            case Link.DIGEST -> {
                long digest = content.digest(ContentCheck.Scope.read(in), exchange.cancellation());
                reply(exchange).writeLong(digest);
            }
            default -> {
                TableKey table = new TableKey(Wire.readText(in), Wire.readText(in));
                Parcel parcel = shelf.next(table, in.readInt(), in.readLong(), in.readLong());
                parcel.write(reply(exchange));
                caller.ifPresent(replica -> replica.rowsSent.addAndGet(parcel.rows()));
            }
        }
    }

    private Status status(DataInputStream in, Optional<Replica> caller) throws IOException {
        replicas.applyDrops(Wire.readDrops(in));
        boolean pushing =
                duties.distributing() && caller.filter(Replica::grantLease).isPresent();
        boolean reachesCaller = caller.filter(replica -> !replica.silent()).isPresent();
        return shelf.status(pushing, reachesCaller, shelf.drops());
    }

    private List<Long> receive(DataInputStream in, Optional<Replica> caller) throws IOException {
        try (BlockSpool spool = new BlockSpool(home)) {
            Parcel parcel = Parcel.read(in, spool);
            try {
                long rows = shelf.accept(parcel);
                caller.ifPresent(replica -> replica.rowsReceived.addAndGet(rows));
            } finally {
                caller.ifPresent(replica -> learn(replica, parcel));
            }
            List<Long> held = new ArrayList<>();
            for (Segment segment : parcel.segments()) {
                held.add(shelf.held(new TableKey(parcel.dbms(), segment.table()), segment.member()));
            }
            return held;
        }
    }

    /** Stored or not, the parcel shows what its sender holds. */
    private void learn(Replica sender, Parcel parcel) {
        for (Segment segment : parcel.segments()) {
            TableKey table = new TableKey(parcel.dbms(), segment.table());
            sender.holds(table, Map.of(segment.member(), segment.upTo()));
            if (sender.compare(table, shelf) > 0) {
                replicas.hurry();
            }
        }
    }

    private static DataOutputStream reply(Exchange exchange) throws IOException {
        DataOutputStream out = new DataOutputStream(exchange.output().open("application/octet-stream", Map.of()));
        Wire.writeVersion(out);
        return out;
    }
}
