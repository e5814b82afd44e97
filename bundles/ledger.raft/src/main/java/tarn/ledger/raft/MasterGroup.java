package tarn.ledger.raft;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.node.Launch;

/** The masters named at launch, as a Ratis group. */
final class MasterGroup {
    /** Ratis purges whole segments, and keeps the open one in memory. */
    static final int SEGMENT_BYTES = 128 << 10;

    private static final RaftPeerId SINGLE_MASTER = RaftPeerId.valueOf("master");

    private final Map<RaftPeerId, Address> masters = new LinkedHashMap<>();
    private final RaftPeerId self;
    private final RaftGroup group;

    MasterGroup(Launch launch, boolean hasNetworkKey) throws IOException {
        List<Address> given = launch.masters();
        if (given.size() > 1) {
            given.forEach(
                    master -> masters.put(RaftPeerId.valueOf(master.toString().replaceAll("\\W", "_")), master));
            self = findSelf(launch);
            if (!hasNetworkKey && !InetAddress.getByName(launch.bind()).isLoopbackAddress()) {
                throw new TarnException(
                        ErrorCode.BAD_OPTION,
                        "Masters off loopback need --network-key. Make one with: tarn network-key FILE");
            }
        } else {
            self = SINGLE_MASTER;
            masters.put(SINGLE_MASTER, new Address("127.0.0.1", launch.peerPort()));
        }
        // A different list of masters is a different group. Its log starts empty, and the nodes refill it.
        String members =
                masters.keySet().stream().map(RaftPeerId::toString).sorted().collect(Collectors.joining(","));
        group = RaftGroup.valueOf(
                RaftGroupId.valueOf(UUID.nameUUIDFromBytes(members.getBytes(StandardCharsets.UTF_8))),
                masters.entrySet().stream().map(MasterGroup::toRaftPeer).toList());
    }

    private static RaftPeer toRaftPeer(Map.Entry<RaftPeerId, Address> master) {
        return RaftPeer.newBuilder()
                .setId(master.getKey())
                .setAddress(master.getValue().toString())
                .build();
    }

    private RaftPeerId findSelf(Launch launch) throws IOException {
        InetAddress bound = InetAddress.getByName(launch.bind());
        for (Map.Entry<RaftPeerId, Address> master : masters.entrySet()) {
            if (master.getValue().port() == launch.peerPort()) {
                InetAddress host = InetAddress.getByName(master.getValue().host());
                if (bound.isAnyLocalAddress() ? NetworkInterface.getByInetAddress(host) != null : bound.equals(host)) {
                    return master.getKey();
                }
            }
        }
        throw new TarnException(
                ErrorCode.BAD_OPTION,
                "The list of masters must include this master. Add " + launch.bind() + ":" + launch.peerPort()
                        + " to --master.");
    }

    RaftGroupId id() {
        return group.getGroupId();
    }

    RaftPeerId self() {
        return self;
    }

    Address address() {
        return Objects.requireNonNull(masters.get(self));
    }

    /** Returns a master's peer address; empty for this master or an unknown id. */
    Optional<Address> addressOfOther(@Nullable RaftPeerId id) {
        return self.equals(id) ? Optional.empty() : Optional.ofNullable(masters.get(id));
    }

    RaftServer newServer(Path storage, LedgerStateMachine machine, RaftPeerTransport transport) throws IOException {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, transport.getRpcType());
        RaftServerConfigKeys.setStorageDir(properties, List.of(storage.toFile()));
        // Ratis's defaults suit a data centre. Gateways pause for longer, and a needless election stalls every change.
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(1_000));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(2_000));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(masters.size() == 1 ? 10 : 300));
        RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(masters.size() == 1 ? 20 : 900));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(2_000));
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(SEGMENT_BYTES));
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(SEGMENT_BYTES));
        // A master that is away must not hold up the purge. It is sent the snapshot when it is back.
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        // The state machine decides, by bytes, whether a snapshot is due.
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, 1);
        RaftServerConfigKeys.Snapshot.setTriggerWhenStopEnabled(properties, false);
        RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 1);
        RaftServerConfigKeys.Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf("1MB"));
        // This buffer is allocated at start, so it is only as large as the largest entry and its frame.
        long largestEntry =
                RaftServerConfigKeys.Log.Appender.bufferByteLimit(properties).getSize();
        RaftServerConfigKeys.Log.setWriteBufferSize(properties, SizeInBytes.valueOf(largestEntry + Long.BYTES));
        Parameters parameters = new Parameters();
        parameters.put(PeerRpcType.TRANSPORT, transport, RaftPeerTransport.class);
        return RaftServer.newBuilder()
                .setServerId(self)
                .setGroup(group)
                .setStateMachine(machine)
                .setProperties(properties)
                .setParameters(parameters)
                .setOption(RaftStorage.StartupOption.RECOVER)
                .build();
    }

    private static TimeDuration millis(long count) {
        return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
    }
}
