package tarn.itests.faults.kinds;

import java.util.List;
import tarn.itests.harness.TarnNode;

/** SIGKILL, and later a start. */
record ProcessKill(FaultContext on, TarnNode node) implements Fault {
    @Override
    public List<TarnNode> victims() {
        return List.of(node);
    }

    @Override
    public void begin() {
        on.network().kill(node);
    }

    @Override
    public void end() {
        on.network().launch(node);
    }

    @Override
    public String toString() {
        return node.name();
    }
}
