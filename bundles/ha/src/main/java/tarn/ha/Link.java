package tarn.ha;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.api.node.Home;
import tarn.api.store.Drop;

/** The calls that one member makes to another. {@link ReplicaEndpoint} answers them. */
final class Link {
    static final String STATUS = "/replica/status";
    static final String PUSH = "/replica/push";
    static final String PULL = "/replica/pull";
    static final String DIGEST = "/replica/digest";

    private final Peers peers;
    private final Topology topology;
    private final Home home;
    private final Duration timeout;
    private final long run = ThreadLocalRandom.current().nextLong();
    private final Cancellation closing = new Cancellation();

    Link(Peers peers, Topology topology, Home home, Duration timeout) {
        this.peers = peers;
        this.topology = topology;
        this.home = home;
        this.timeout = timeout;
    }

    /** Who is calling whom. An address can pass to another node, so the one that answers checks that it is meant. */
    record Envelope(String cluster, int from, long run, int to) {
        void write(DataOutputStream out) throws IOException {
            Wire.writeVersion(out);
            Wire.writeText(out, cluster);
            out.writeInt(from);
            out.writeLong(run);
            out.writeInt(to);
        }

        static Envelope read(DataInputStream in) throws IOException {
            Wire.readVersion(in, "A replica's request");
            return new Envelope(Wire.readText(in), in.readInt(), in.readLong(), in.readInt());
        }
    }

    @FunctionalInterface
    private interface Reply<T> {
        T read(DataInputStream in) throws IOException;
    }

    Duration timeout() {
        return timeout;
    }

    /** Tells a member of this node's drops, and asks how it stands. */
    Status status(Member member, List<Drop> drops) {
        Duration shorter = timeout.multipliedBy(2).dividedBy(3);
        return call(member, STATUS, shorter, statusRequest(member, drops), Status::read);
    }

    /** A short wait, since a query is paying for it. */
    boolean answersAtOnce(Member member) {
        try {
            call(member, STATUS, timeout.dividedBy(5), statusRequest(member, List.of()), Status::read);
            return true;
        } catch (TarnException silent) {
            return false;
        }
    }

    /** Sends a parcel, and returns how far the member then holds the rows of each segment. */
    List<Long> push(Member member, Parcel parcel) {
        return call(member, PUSH, timeout, addressed(member, parcel::write), in -> Wire.readList(in, in::readLong));
    }

    /** Fetches the next stretch of an origin's rows into the shelf, and returns how many rows it spanned. */
    long pull(Member member, TableKey table, int origin, long since, Shelf shelf) {
        PeerCall.Content request = pullRequest(member, table, origin, shelf.held(table, origin), since);
        try (BlockSpool spool = newSpool()) {
            return shelf.accept(call(member, PULL, timeout, request, in -> Parcel.read(in, spool)));
        } catch (IOException failure) {
            throw TarnException.of("remove a temporary file", failure);
        }
    }

    long digest(Member member, ContentCheck.Scope scope) {
        return call(member, DIGEST, timeout, addressed(member, scope::write), DataInputStream::readLong);
    }

    /** Breaks off the calls under way. */
    void close() {
        closing.cancel(new TarnException(ErrorCode.BUSY, "Replication is stopping."));
    }

    BlockSpool newSpool() {
        return new BlockSpool(home);
    }

    PeerCall.Content statusRequest(Member member, List<Drop> drops) {
        return addressed(member, out -> Wire.writeDrops(out, drops));
    }

    PeerCall.Content pullRequest(Member member, TableKey table, int origin, long after, long since) {
        return addressed(member, out -> {
            Wire.writeText(out, table.dbms());
            Wire.writeText(out, table.table());
            out.writeInt(origin);
            out.writeLong(after);
            out.writeLong(since);
        });
    }

    private PeerCall.Content addressed(Member member, Wire.Writer<DataOutputStream> request) {
        Envelope envelope =
                new Envelope(topology.ownCluster().map(Cluster::id).orElse(""), topology.memberId(), run, member.id());
        return stream -> {
            DataOutputStream out = new DataOutputStream(stream);
            envelope.write(out);
            request.write(out);
        };
    }

    private <T> T call(Member member, String path, Duration silence, PeerCall.Content content, Reply<T> reply) {
        return peers.call(
                new PeerCall(member.address(), path, PeerCall.NODE, Map.of(), content, silence, closing),
                (headers, body) -> {
                    DataInputStream in = new DataInputStream(body);
                    Wire.readVersion(in, "The reply of " + member.name());
                    return reply.read(in);
                });
    }
}
