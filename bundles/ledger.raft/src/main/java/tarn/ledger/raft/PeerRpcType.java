package tarn.ledger.raft;

import org.apache.ratis.conf.Parameters;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;

/** Registers {@link RaftPeerTransport} with Ratis, which instantiates this class by reflection. */
public final class PeerRpcType implements RpcType {
    static final String TRANSPORT = "tarn.transport";

    @Override
    public String name() {
        return PeerRpcType.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
        return parameters.getNonNull(TRANSPORT, RaftPeerTransport.class);
    }
}
