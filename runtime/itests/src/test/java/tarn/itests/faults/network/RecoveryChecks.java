package tarn.itests.faults.network;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.faults.network.FaultWorkload.obstacleUnless;
import static tarn.itests.faults.network.RowSets.describe;
import static tarn.itests.faults.network.RowSets.difference;
import static tarn.itests.faults.network.RowSets.intersection;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** What must come true by itself once the faults have ended. */
public record RecoveryChecks(FaultNetwork network, FaultWorkload workload) {

    public void awaitAll() {
        workload.awaitLaunched();
        LedgerChanges.Changes changes = workload.ledger().confirmed();
        awaitCopies();
        for (TarnNode node : network.all()) {
            workload.await(
                    "every node has the confirmed changes",
                    () -> workload.ledger().check(node, changes));
            workload.await("every node is healthy", () -> {
                RestResponse health = node.request("GET", "/health", "");
                return obstacleUnless(health.status() == 200, node + ": " + health.text());
            });
        }
        awaitMembers();
        awaitWholeAnswer();
    }

    public void awaitMembers() {
        network.all().forEach(node -> workload.await("every node lists the four members", () -> wrongMembers(node)));
    }

    /** Fails if a running node has lost a change to the ledger. */
    public void checkLedgers() {
        LedgerChanges.Changes changes = workload.ledger().confirmed();
        network.all().stream()
                .filter(network::isUp)
                .forEach(node -> workload.ledger().check(node, changes));
    }

    public void awaitWholeAnswer() {
        workload.await(
                "an answer is whole",
                () -> workload.queries().ask(network.query()).unlessWhole());
    }

    /** Waits until each row acknowledged so far has been read from both members of one cluster. */
    public void awaitCopies() {
        BitSet rows = workload.history().acknowledged();
        workload.await("each row is on both members of a cluster", () -> uncopied(rows));
        workload.history().copied(rows);
        for (TarnNode member : network.operators()) {
            workload.await(
                    "each change is on both members", () -> workload.changes().uncopied(member));
        }
        BitSet twice = intersection(
                inCluster(network.clusters().get(0)),
                inCluster(network.clusters().get(1)));
        assertTrue(twice.isEmpty(), () -> "Both clusters hold " + describe(twice));
    }

    /** Waits until a member has read back the rows that its replica has so far promised. */
    public void awaitCatchUp(TarnNode member) {
        BitSet rows = workload.history().promised(network.replicaOf(member));
        workload.await(member + " catches up", () -> lacking(member, rows));
    }

    /** Reads every row from every member again, and has each check its files. */
    public void checkEverything() {
        workload.history().forgetVerified();
        awaitCopies();
        network.operators().forEach(this::awaitUndamaged);
    }

    public void awaitUndamaged(TarnNode member) {
        workload.await("test data is clean", () -> damageOf(member));
    }

    public static Optional<String> damageOf(TarnNode member) {
        RestResponse report = member.get("test data where format = json");
        return obstacleUnless(report.json().path("status").asText().equals("ok"), member + ": " + report.text());
    }

    private Optional<String> uncopied(BitSet rows) {
        RowHistory history = workload.history();
        StringBuilder obstacles = new StringBuilder();
        BitSet left = RowSets.copy(rows);
        for (List<TarnNode> cluster : network.clusters()) {
            List<TarnNode> other = network.clusters().get(1 - network.clusters().indexOf(cluster));
            for (TarnNode member : cluster) {
                BitSet wanted = difference(intersection(rows, history.possible(member)), inCluster(other));
                lacking(member, wanted)
                        .ifPresent(obstacle -> obstacles.append("; ").append(obstacle));
            }
            left.andNot(intersection(history.verified(cluster.get(0)), history.verified(cluster.get(1))));
        }
        return obstacleUnless(left.isEmpty(), describe(left) + " are not" + obstacles);
    }

    private Optional<String> lacking(TarnNode member, BitSet rows) {
        int first = difference(rows, workload.history().verified(member)).nextSetBit(0);
        return first < 0
                ? Optional.empty()
                : workload.queries().verify(member, first).or(() -> {
                    BitSet missing = difference(rows, workload.history().verified(member));
                    return obstacleUnless(missing.isEmpty(), member + " lacks " + describe(missing));
                });
    }

    private BitSet inCluster(List<TarnNode> cluster) {
        BitSet rows = new BitSet();
        cluster.forEach(member -> rows.or(workload.history().verified(member)));
        return rows;
    }

    private Optional<String> wrongMembers(TarnNode node) {
        RestResponse reply = node.get("blockchain get operator");
        List<String> listed = reply.json().findValues("operator").stream()
                .map(policy -> policy.path("name").asText() + " at "
                        + policy.path("ip").asText() + ":" + policy.path("port"))
                .sorted()
                .toList();
        List<String> expected = network.operators().stream()
                .map(member -> member.name() + " at " + network.relay().address(member))
                .toList();
        return obstacleUnless(listed.equals(expected), node + " lists " + listed + " and not " + expected);
    }
}
