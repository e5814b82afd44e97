package tarn.itests.faults.kinds;

import java.util.List;
import tarn.itests.harness.TarnNode;

/** An image is restored and written to while the replica is down, so that the cluster's history forks. */
record LoneRestore(FaultContext on, ImageRestore restore) implements Fault {
    @Override
    public List<TarnNode> victims() {
        return on.network().groupOf(restore.node());
    }

    @Override
    public List<TarnNode> nodesLosingData() {
        return restore.nodesLosingData();
    }

    @Override
    public void begin() {
        on.network().kill(on.network().replicaOf(restore.node()));
        restore.begin();
    }

    @Override
    public void checkWhileActive(Fault other) {
        on.workload().awaitWrite(restore.node());
    }

    @Override
    public void end() {
        on.network().launch(on.network().replicaOf(restore.node()));
    }

    @Override
    public void checkOutcome() {
        restore.checkOutcome();
    }

    @Override
    public String toString() {
        return restore.toString();
    }
}
