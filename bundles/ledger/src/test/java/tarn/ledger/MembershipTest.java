package tarn.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import tarn.api.error.TarnException;
import tarn.api.http.Listeners;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeVariables;

/** A node's own policies as it is started again with other flags, or told by hand what it is. */
class MembershipTest {
    private static final TableName TABLE = new TableName("plant", "m");

    private final Copy copy = new Copy(Snapshot.EMPTY);
    private final FakeSettings home = new FakeSettings();

    MembershipTest() {
        copy.follow(Address.parseList("127.0.0.1:1"));
    }

    private Membership start(FakeSettings settings, String role, int port, String cluster) {
        Map<String, String> flags = Map.of("tarn.role", role, "tarn.cluster", cluster);
        FakeVariables variables = new FakeVariables();
        variables.set(Variables.NODE_NAME, "node" + port);
        Listeners listeners = (Listeners) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Listeners.class},
                (proxy, method, given) -> Optional.of(new Address("127.0.0.1", port)));
        Membership node =
                new Membership(copy, new Launch(flags::get), settings, variables, listeners, new FakeCloneChecks());
        node.keepTrue();
        return node;
    }

    /** Returns the id of its policy. */
    private String replica() {
        start(new FakeSettings(), "operator", 200, "north");
        String id = copy.self();
        copy.self("");
        return id;
    }

    private List<String> holders() {
        return copy.read(Layout::of).holders(TABLE).stream().map(Cluster::name).toList();
    }

    @Test
    void aLoneOperatorTakesItsTablesToAnotherCluster() {
        Membership node = start(home, "operator", 100, "north");
        node.hold(node.join(), TABLE);
        start(home, "operator", 100, "south");
        assertEquals(List.of("south"), holders());
    }

    @Test
    void anOperatorStaysWithTheReplicasThatHoldItsRows() {
        replica();
        Membership node = start(home, "operator", 100, "north");
        node.hold(node.join(), TABLE);
        start(home, "operator", 100, "south");
        assertEquals(List.of("north"), holders());
        assertEquals(2, copy.read(Layout::of).holders(TABLE).get(0).members().size());
    }

    @Test
    void anOperatorWhoseAdoptedPolicyIsDroppedStaysInThatCluster() {
        Membership node = start(home, "operator", 100, "");
        Policy written = Policies.of("operator", "id", "o1", "cluster", "c1", "ip", "127.0.0.1", "port", 100);
        node.submit(Change.Kind.INSERT, Policies.of("cluster", "id", "c1", "name", "north"));
        node.submit(Change.Kind.INSERT, written);
        node.adopt("o1");
        node.submit(Change.Kind.DROP, written);
        assertEquals("c1", node.join());
    }

    @Test
    void anotherNodesPolicyCannotBeAdopted() {
        String theirs = replica();
        Membership node = start(home, "operator", 100, "south");
        String refusal =
                assertThrows(TarnException.class, () -> node.adopt(theirs)).getMessage();
        assertTrue(refusal.contains("node200"), refusal);
    }

    @Test
    void aMastersPolicyWrittenByHandReplacesTheOneFromItsFlags() {
        Membership node = start(home, "master", 100, "");
        Policy written = Policies.of("master", "id", "m1", "name", "x", "ip", "127.0.0.1", "port", 100);
        node.submit(Change.Kind.INSERT, written);
        assertTrue(node.describes(written));
        node.adopt("m1");
        assertEquals(
                List.of("m1"), copy.read(Book::all).stream().map(Policy::id).toList());
    }
}
