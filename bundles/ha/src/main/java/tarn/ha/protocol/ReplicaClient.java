package tarn.ha.protocol;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToLongFunction;
import tarn.api.command.Cancellation;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.api.node.Home;
import tarn.api.store.DropRecord;
import tarn.ha.protocol.ReplicationCodec.ReplicationValueWriter;

/** Makes the replication calls to other members, whose {@code ReplicaEndpoint} answers them. */
public final class ReplicaClient {
    public static final String STATUS_PATH = "/replica/status";
    public static final String PUSH_PATH = "/replica/push";
    public static final String PULL_PATH = "/replica/pull";
    public static final String DIGEST_PATH = "/replica/digest";

    private final PeerClient peers;
    private final NetworkTopology topology;
    private final Home home;
    private final Duration timeout;
    private final long runId = ThreadLocalRandom.current().nextLong();
    private final Cancellation closing = new Cancellation();

    public ReplicaClient(PeerClient peers, NetworkTopology topology, Home home, Duration timeout) {
        this.peers = peers;
        this.topology = topology;
        this.home = home;
        this.timeout = timeout;
    }

    /** Names the caller and the intended member. An address can pass to another node, so the receiver checks it. */
    public record ReplicaRequestHeader(String cluster, int from, long runId, int to) {
        void write(DataOutputStream out, int version) throws IOException {
            out.writeByte(version);
            ReplicationCodec.writeText(out, cluster);
            out.writeInt(from);
            out.writeLong(runId);
            out.writeInt(to);
        }

        public static ReplicaRequestHeader read(DataInputStream in) throws IOException {
            ReplicationCodec.readVersion(in, "A replica's request");
            return new ReplicaRequestHeader(ReplicationCodec.readText(in), in.readInt(), in.readLong(), in.readInt());
        }
    }

    @FunctionalInterface
    private interface ReplicaReplyReader<T> {
        T read(DataInputStream in) throws IOException;
    }

    public Duration timeout() {
        return timeout;
    }

    /** Sends this node's drops to a member, and returns its status. */
    public ReplicaStatus fetchStatus(ClusterMember member, List<DropRecord> drops) {
        Duration shorter = timeout.multipliedBy(2).dividedBy(3);
        return call(member, STATUS_PATH, shorter, statusRequest(member, drops), ReplicaStatus::read);
    }

    /** Whether a member answers. The timeout is short, since a query is waiting. */
    public boolean ping(ClusterMember member) {
        try {
            call(member, STATUS_PATH, timeout.dividedBy(5), statusRequest(member, List.of()), ReplicaStatus::read);
            return true;
        } catch (TarnException unreachable) {
            return false;
        }
    }

    /** Sends a payload. Returns, for each segment, the last {@code row_id} of its origin that the member then holds. */
    public List<Long> push(ClusterMember member, ReplicationPayload payload) {
        return call(
                member,
                PUSH_PATH,
                timeout,
                withHeader(member, payload.version(), payload::write),
                in -> ReplicationCodec.readList(in, in::readLong));
    }

    /** Fetches rows and returns the result of {@code apply}, which can read them only until it returns. */
    public long pull(ClusterMember member, PullRequest request, ToLongFunction<ReplicationPayload> apply) {
        PeerCall.BodyWriter body = pullRequest(member, request);
        try (BlockSpool spool = newSpool()) {
            return apply.applyAsLong(call(member, PULL_PATH, timeout, body, in -> ReplicationPayload.read(in, spool)));
        } catch (IOException failure) {
            throw TarnException.of("remove a temporary file", failure);
        }
    }

    public long fetchDigest(ClusterMember member, DigestScope scope) {
        return call(member, DIGEST_PATH, timeout, withHeader(member, scope::write), DataInputStream::readLong);
    }

    /** Cancels the calls in flight. */
    public void close() {
        closing.cancel(new TarnException(ErrorCode.BUSY, "Replication is stopping."));
    }

    public BlockSpool newSpool() {
        return new BlockSpool(home);
    }

    public PeerCall.BodyWriter statusRequest(ClusterMember member, List<DropRecord> drops) {
        return withHeader(member, out -> ReplicationCodec.writeDrops(out, drops));
    }

    public PeerCall.BodyWriter pullRequest(ClusterMember member, PullRequest request) {
        return withHeader(member, request::write);
    }

    private PeerCall.BodyWriter withHeader(ClusterMember member, ReplicationValueWriter<DataOutputStream> request) {
        return withHeader(member, ReplicationCodec.FIRST_VERSION, request);
    }

    private PeerCall.BodyWriter withHeader(
            ClusterMember member, int version, ReplicationValueWriter<DataOutputStream> request) {
        ReplicaRequestHeader header =
                new ReplicaRequestHeader(OwnCluster.id(topology), topology.memberId(), runId, member.id());
        return stream -> {
            DataOutputStream out = new DataOutputStream(stream);
            header.write(out, version);
            request.write(out);
        };
    }

    private <T> T call(
            ClusterMember member,
            String path,
            Duration idleTimeout,
            PeerCall.BodyWriter bodyWriter,
            ReplicaReplyReader<T> reader) {
        return peers.call(
                new PeerCall(member.address(), path, PeerCall.NODE, Map.of(), bodyWriter, idleTimeout, closing),
                (headers, body) -> {
                    DataInputStream in = new DataInputStream(body);
                    ReplicationCodec.readVersion(in, "The reply of " + member.name());
                    return reader.read(in);
                });
    }
}
