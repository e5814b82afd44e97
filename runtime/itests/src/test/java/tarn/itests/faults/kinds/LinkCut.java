package tarn.itests.faults.kinds;

import java.util.List;
import tarn.itests.faults.network.FaultNetwork;
import tarn.itests.harness.TarnNode;

/**
 * Calls between nodes vanish.
 *
 * @param talking the members that can still catch up with their replicas
 */
record LinkCut(FaultContext on, String description, Runnable cut, boolean allowsWholeAnswers, List<TarnNode> talking)
        implements Fault {

    static LinkCut isolate(FaultContext on) {
        TarnNode node = on.anyNode();
        return new LinkCut(on, node.name(), () -> on.network().relay().cutOff(node), false, List.of());
    }

    /** Half of these are between the members of a cluster, and the rest between any two nodes. */
    static LinkCut oneWay(FaultContext on) {
        FaultNetwork network = on.network();
        boolean members = on.random().nextBoolean();
        TarnNode from = members ? on.anyOperator() : on.anyNode();
        TarnNode to = members
                ? network.replicaOf(from)
                : on.anyOf(network.all().stream()
                        .filter(node -> !node.equals(from))
                        .toList());
        return new LinkCut(
                on,
                "from " + from.name() + " to " + to.name(),
                () -> network.relay().cut(from, to),
                members,
                members ? List.of(from, to) : List.of());
    }

    static LinkCut part(FaultContext on) {
        List<TarnNode> cluster = on.anyOf(on.network().clusters());
        return new LinkCut(
                on,
                cluster.get(0).name() + " and " + cluster.get(1).name(),
                () -> on.network().relay().part(cluster.get(0), cluster.get(1)),
                true,
                List.of());
    }

    @Override
    public List<TarnNode> victims() {
        return List.of();
    }

    @Override
    public void begin() {
        cut.run();
    }

    @Override
    public void checkWhileActive(Fault other) {
        if (!(other instanceof LinkCut) && other.victims().isEmpty()) {
            talking.forEach(on.workload()::awaitWrite);
            talking.forEach(on.recovery()::awaitCatchUp);
        }
    }

    @Override
    public void end() {
        on.network().relay().heal();
    }

    @Override
    public String toString() {
        return description;
    }
}
