package tarn.ha.protocol;

import java.util.List;
import java.util.Optional;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.ledger.NetworkTopology;

/** Looks up this node's cluster in the ledger, to address calls and to check the address of incoming ones. */
public final class OwnCluster {
    private OwnCluster() {}

    /** Empty if this node is in no cluster. */
    public static String id(NetworkTopology topology) {
        return topology.ownCluster().map(Cluster::id).orElse("");
    }

    /** All members, this one included. */
    public static List<ClusterMember> members(NetworkTopology topology) {
        return topology.ownCluster().map(Cluster::members).orElse(List.of());
    }

    /** Refuses a call that was meant for another member, whose address may have passed to this node. */
    public static void requireAddressedHere(NetworkTopology topology, String cluster, int member) {
        if (member != topology.memberId()
                || !topology.ownCluster().map(Cluster::id).equals(Optional.of(cluster))) {
            throw new TarnException(
                    ErrorCode.UNREACHABLE,
                    "The node at this address is not member %d of the caller's cluster. If that member is gone, drop its policy."
                            .formatted(member));
        }
    }
}
