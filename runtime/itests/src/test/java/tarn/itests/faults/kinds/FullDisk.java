package tarn.itests.faults.kinds;

import java.util.List;
import tarn.itests.harness.TarnNode;

/** Something else takes all the room on a node's disk. */
record FullDisk(TarnNode node) implements Fault {
    @Override
    public List<TarnNode> victims() {
        return List.of(node);
    }

    @Override
    public void begin() {
        node.disk().fill();
    }

    /** Takes what the node has freed meanwhile. */
    @Override
    public void checkWhileActive(Fault other) {
        node.disk().fill();
    }

    @Override
    public void end() {
        node.disk().free();
    }

    @Override
    public String toString() {
        return node.name();
    }
}
