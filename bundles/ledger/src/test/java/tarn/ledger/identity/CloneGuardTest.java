package tarn.ledger.identity;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.ledger.state.TestLedgers.standalone;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeVariables;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.state.ChangeKind;
import tarn.ledger.state.ClusterLayout;
import tarn.ledger.state.LocalLedger;

/** One home, first as the original and then as a copy of it. */
class CloneGuardTest {
    private final LocalLedger ledger = standalone();
    private final FakeSettings home = new FakeSettings();
    private final FakeCloneChecks checks = new FakeCloneChecks();
    private String role = "operator";
    private String masters = "127.0.0.1:1";

    private NodeMembership start(String name, int port, String cluster) {
        Map<String, String> flags =
                Map.of("tarn.role", role, "tarn.cluster", cluster, "tarn.master", masters, "tarn.port", "" + port);
        FakeVariables variables = new FakeVariables();
        variables.set(Variables.NODE_NAME, name);
        Launch launch = new Launch(flags::get);
        NodeMembership node = new NodeMembership(ledger, launch, home, variables, new FakeHttpListeners(port), checks);
        ledger.follow(launch.masters());
        node.reconcile();
        return node;
    }

    private void load(NodeMembership node) {
        node.addTable(node.join(), new PolicyTableName("plant", "m"));
        checks.rows = true;
    }

    private void copyFiles() {
        checks.fingerprint = new HomeFingerprint(checks.fingerprint.file() + " copied", "", Set.of());
    }

    private void assertRefused(String name, int port, String cluster, String reason) {
        List<Policy> before = ledger.ofType(role);
        checks.refusal = "";
        assertThrows(TarnException.class, () -> start(name, port, cluster));
        assertTrue(checks.refusal.contains(reason), checks.refusal);
        assertEquals(before, ledger.ofType(role));
    }

    /** The ports of each cluster's members. */
    private List<List<Integer>> clusters() {
        return ledger.read(ClusterLayout::of).clusters().stream()
                .map(cluster -> cluster.members().stream()
                        .map(member -> member.address().port())
                        .toList())
                .toList();
    }

    @Test
    void aCopyTakesOneNewIdentityAndKeepsIt() {
        int original = start("north", 100, "north").memberId();
        assertEquals(original, start("north", 100, "north").memberId());
        assertEquals("", home.copyId());
        copyFiles();
        int member = start("south", 200, "south").memberId();
        String copyId = home.copyId();
        assertNotEquals(original, member);
        assertNotEquals("", copyId);
        assertEquals(member, start("south", 200, "south").memberId());
        assertEquals(copyId, home.copyId());
        assertEquals(List.of(List.of(100), List.of(200)), clusters());
    }

    @Test
    void withoutTheClusterFlagAnEmptyCopyIsASiteOfItsOwn() {
        start("operator", 100, "");
        copyFiles();
        start("operator", 200, "");
        assertEquals(List.of(List.of(100), List.of(200)), clusters());
    }

    @Test
    void withoutTheClusterFlagACopyWithRowsNeedsTheOriginalsName() {
        load(start("north", 100, ""));
        copyFiles();
        assertRefused("south", 200, "", "cluster");
        start("north", 200, "");
        assertEquals(List.of(List.of(100, 200)), clusters());
    }

    @Test
    void runningACopyStandaloneDoesNotFreeItToJoinAnotherCluster() {
        load(start("north", 100, "north"));
        copyFiles();
        masters = "";
        start("check", 200, "");
        masters = "127.0.0.1:1";
        assertThrows(TarnException.class, () -> start("check", 200, "south"));
        assertTrue(checks.refusal.contains("cluster"), checks.refusal);
    }

    @Test
    void aRestoredStandaloneNodeCanLaterJoinANetwork() {
        masters = "";
        role = "standalone";
        load(start("pump", 100, ""));
        copyFiles();
        start("pump", 200, "");
        role = "operator";
        masters = "127.0.0.1:1";
        start("pump", 200, "north");
        assertEquals(List.of(List.of(200)), clusters());
    }

    @Test
    void aBackupOfTheLastReleaseTakesTheOriginalsPlaceAndItsReceipts() {
        NodeMembership original = start("north", 100, "north");
        load(original);
        home.remove(Settings.IDENTITY, "own");
        int member = start("north", 100, "north").memberId();
        assertNotEquals("", home.copyId());
        assertEquals(List.of(List.of(100)), clusters());
        assertEquals(List.of(original.memberId(), member), new OriginIds(home, member).all());
    }

    @Test
    void aCopyLeavesAnAdoptedPolicyToTheOriginal() {
        NodeMembership original = start("north", 100, "");
        ledger.submitOwn(ChangeKind.INSERT, PolicyFields.of("cluster", "id", "c1", "name", "north"));
        ledger.submitOwn(
                ChangeKind.INSERT,
                PolicyFields.of("operator", "id", "o1", "cluster", "c1", "ip", "127.0.0.1", "port", 100));
        original.adopt("o1");
        load(original);
        Optional<Policy> adopted = ledger.find("o1");
        copyFiles();
        NodeMembership clone = start("north", 200, "");
        assertThrows(TarnException.class, () -> clone.adopt("o1"));
        assertEquals(adopted, ledger.find("o1"));
        assertEquals("c1", clone.join());
    }

    @Test
    void aCopyOfANodeThatIsNoOperatorLeavesItsPolicy() {
        role = "publisher";
        start("edge", 100, "");
        copyFiles();
        start("edge", 200, "");
        assertEquals(2, ledger.ofType(role).size());
    }

    @Test
    void aCopyDoesNotGiveOutTheAddressOfItsRunningOriginal() {
        checks.running.put(
                new Address("127.0.0.1", 100), "" + start("north", 100, "north").memberId());
        copyFiles();
        assertRefused("north", 100, "north", "still answers");
    }

    @Test
    void aDiskImageIsDetectedByANewNameClusterAndAddress() {
        start("north", 100, "north");
        start("south", 200, "south");
        assertEquals(List.of(List.of(100), List.of(200)), clusters());
    }

    @Test
    void anImageWithRowsIsRefusedAndKeepsItsIdentity() {
        NodeMembership original = start("north", 100, "north");
        load(original);
        assertRefused("south", 200, "south", "cluster 'north'");
        assertEquals(original.memberId(), start("north", 100, "north").memberId());
    }

    @Test
    void aDiskImageIsDetectedByItsOriginalAnswering() {
        int original = start("north", 100, "north").memberId();
        checks.running.put(new Address("127.0.0.1", 100), "" + original);
        assertThrows(TarnException.class, () -> start("north", 200, "north"));
        assertTrue(checks.restarted);
        assertNotEquals(original, start("north", 200, "north").memberId());
        assertEquals(List.of(List.of(100, 200)), clusters());
    }

    @Test
    void aNodeThatMovesToAnotherAddressIsNoCopy() {
        int original = start("north", 100, "north").memberId();
        checks.running.put(new Address("127.0.0.1", 100), "another member");
        assertEquals(original, start("renamed", 200, "north").memberId());
        assertEquals(List.of(List.of(200)), clusters());
    }
}
