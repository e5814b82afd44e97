package tarn.itests.faults.kinds;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import tarn.itests.faults.network.FaultNetwork;
import tarn.itests.faults.network.FaultWorkload;
import tarn.itests.faults.network.RecoveryChecks;
import tarn.itests.harness.TarnNode;

/** What faults work on. Only their constructors draw from {@code random}, so that a seed fixes the faults. */
public record FaultContext(
        FaultNetwork network, FaultWorkload workload, RecoveryChecks recovery, ImageStore images, Random random) {
    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    TarnNode anyOperator() {
        return anyOf(network.operators());
    }

    TarnNode anyNode() {
        return anyOf(network.all());
    }

    /** Kills a node, changes its files so that it is sure to keep only some rows, and launches it again. */
    void damage(TarnNode node, BitSet keptRows, Runnable change) {
        network.kill(node);
        workload.history().noteLoss(node, keptRows);
        workload.ledger().noteLoss(node);
        change.run();
        network.launch(node);
    }
}
