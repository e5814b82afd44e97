package tarn.itests.faults.kinds;

import java.util.List;
import tarn.itests.harness.TarnNode;

/** SIGSTOP, so that the node accepts connections and says nothing. */
record ProcessFreeze(FaultContext on, TarnNode node) implements Fault {
    @Override
    public List<TarnNode> victims() {
        return List.of(node);
    }

    @Override
    public void begin() {
        on.network().freeze(node);
    }

    @Override
    public void end() {
        on.network().thaw(node);
    }

    @Override
    public String toString() {
        return node.name();
    }
}
