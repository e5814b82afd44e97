package tarn.itests.faults.kinds;

import java.util.BitSet;
import java.util.List;
import tarn.itests.harness.TarnNode;

/** A master is killed, and starts on an empty home. */
record MasterWipe(FaultContext on, TarnNode node) implements Fault {
    @Override
    public List<TarnNode> victims() {
        return List.of(node);
    }

    @Override
    public List<TarnNode> nodesLosingData() {
        return List.of(node);
    }

    @Override
    public void begin() {
        on.damage(node, new BitSet(), node::wipe);
    }

    @Override
    public String toString() {
        return node.name();
    }
}
