package tarn.ledger.identity;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.ledger.state.TestLedgers.following;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Policy;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeVariables;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.state.ChangeKind;
import tarn.ledger.state.ClusterLayout;
import tarn.ledger.state.LocalLedger;

/** A node's own policies as it is started again with other flags, or told by hand what it is. */
class NodeMembershipTest {
    private static final PolicyTableName TABLE = new PolicyTableName("plant", "m");

    private final LocalLedger ledger = following();
    private final FakeSettings home = new FakeSettings();

    private NodeMembership start(FakeSettings settings, String role, int port, String cluster) {
        Map<String, String> flags = Map.of("tarn.role", role, "tarn.cluster", cluster);
        FakeVariables variables = new FakeVariables();
        variables.set(Variables.NODE_NAME, "node" + port);
        NodeMembership node = new NodeMembership(
                ledger,
                new Launch(flags::get),
                settings,
                variables,
                new FakeHttpListeners(port),
                new FakeCloneChecks());
        node.reconcile();
        return node;
    }

    /** Returns the id of its policy. */
    private String replica() {
        start(new FakeSettings(), "operator", 200, "north");
        String id = ledger.ownPolicyId();
        ledger.setOwnPolicyId("");
        return id;
    }

    private List<String> holders() {
        return ledger.read(ClusterLayout::of).holders(TABLE).stream()
                .map(Cluster::name)
                .toList();
    }

    @Test
    void aLoneOperatorTakesItsTablesToAnotherCluster() {
        NodeMembership node = start(home, "operator", 100, "north");
        node.addTable(node.join(), TABLE);
        start(home, "operator", 100, "south");
        assertEquals(List.of("south"), holders());
    }

    @Test
    void anOperatorStaysWithTheReplicasThatHoldItsRows() {
        replica();
        NodeMembership node = start(home, "operator", 100, "north");
        node.addTable(node.join(), TABLE);
        start(home, "operator", 100, "south");
        assertEquals(List.of("north"), holders());
        assertEquals(
                2,
                ledger.read(ClusterLayout::of).holders(TABLE).get(0).members().size());
    }

    @Test
    void anOperatorWhoseAdoptedPolicyIsDroppedStaysInThatCluster() {
        NodeMembership node = start(home, "operator", 100, "");
        Policy written = PolicyFields.of("operator", "id", "o1", "cluster", "c1", "ip", "127.0.0.1", "port", 100);
        ledger.submitOwn(ChangeKind.INSERT, PolicyFields.of("cluster", "id", "c1", "name", "north"));
        ledger.submitOwn(ChangeKind.INSERT, written);
        node.adopt("o1");
        ledger.submitOwn(ChangeKind.DROP, written);
        assertEquals("c1", node.join());
    }

    @Test
    void anotherNodesPolicyCannotBeAdopted() {
        String theirs = replica();
        NodeMembership node = start(home, "operator", 100, "south");
        String refusal =
                assertThrows(TarnException.class, () -> node.adopt(theirs)).getMessage();
        assertTrue(refusal.contains("node200"), refusal);
    }

    @Test
    void aMastersPolicyWrittenByHandReplacesTheOneFromItsFlags() {
        NodeMembership node = start(home, "master", 100, "");
        Policy written = PolicyFields.of("master", "id", "m1", "name", "x", "ip", "127.0.0.1", "port", 100);
        ledger.submitOwn(ChangeKind.INSERT, written);
        assertTrue(node.describesThisNode(written));
        node.adopt("m1");
        assertEquals(List.of("m1"), ledger.all().stream().map(Policy::id).toList());
    }
}
