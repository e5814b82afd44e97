package tarn.ledger.state;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.ledger.state.TestLedgers.MASTERS;
import static tarn.ledger.state.TestLedgers.following;
import static tarn.ledger.state.TestLedgers.standalone;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.ledger.policy.ClusterPolicy;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.policy.TablePolicy;

/** No stale copy undoes a confirmed change, in whatever order the copies reach the masters. */
class LedgerMergeTest {

    private static final PolicyTableName TABLE = new PolicyTableName("plant", "m");

    private FakeMasterLog log = new FakeMasterLog();

    private static PolicyChange note(ChangeKind kind, String id, String text) {
        return PolicyChange.of(kind, PolicyFields.of("note", "id", id, "text", text));
    }

    private static PolicyChange grow(PolicyTableName table, String column) {
        return PolicyChange.of(
                ChangeKind.GROW, TablePolicy.of(table, new Schema(List.of(new Column(column, ColumnType.INT)))));
    }

    private static PolicyChange join(int member, String cluster) {
        Policy node = PolicyFields.of("operator", "id", "node" + member, "name", cluster, "ip", "127.0.0.1", "port", 9);
        return PolicyChange.of(ChangeKind.JOIN, PolicyFields.with(node, "cluster", cluster, "member", member));
    }

    /** Each policy by id, with what matters of it. */
    private static Map<String, String> content(LocalLedger ledger) {
        Map<String, String> content = new TreeMap<>();
        for (Policy policy : ledger.all()) {
            content.put(
                    policy.id(),
                    policy.type().equals(PolicyFields.TABLE)
                            ? TablePolicy.schema(policy).columns().stream()
                                    .map(Column::name)
                                    .sorted()
                                    .collect(Collectors.joining(","))
                            : policy.text("text"));
        }
        return content;
    }

    private void confirm(LocalLedger ledger, PolicyChange change) {
        log.sync(ledger);
        var outcome = ledger.submitIfCurrent(change);
        log.sync(ledger);
        assertEquals(List.of(), outcome.join().stream().toList());
    }

    @Test
    void confirmedChangesSurviveWipesRestoresAndCompactionInAnySyncOrder() {
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            log = new FakeMasterLog();
            List<LocalLedger> nodes =
                    Stream.generate(TestLedgers::following).limit(4).toList();
            List<LedgerSnapshot> nodeImages = new ArrayList<>();
            List<FakeMasterLog> masterImages = new ArrayList<>(List.of(new FakeMasterLog()));
            for (int round = 0; round < 4; round++) {
                LocalLedger author = nodes.get(0);
                for (int step = 0; step < 12; step++) {
                    author = nodes.get(random.nextInt(nodes.size()));
                    log.sync(author);
                    changeAtRandom(author, random, round + "_" + step);
                    // An image that holds a change as pending offers it again when it is restored.
                    if (author.snapshot().pending().stream().allMatch(change -> change.baseVersion() != null)) {
                        nodeImages.add(author.snapshot());
                    }
                    log.sync(author);
                    nodeImages.add(author.snapshot());
                    masterImages.add(log.image());
                    if (random.nextInt(8) == 0) {
                        log.compact();
                    }
                }
                Map<String, String> confirmed = content(author);

                log = random.nextBoolean()
                        ? new FakeMasterLog()
                        : masterImages.get(random.nextInt(masterImages.size())).image();
                List<LocalLedger> meeting = new ArrayList<>(nodes);
                random.ints(3, 0, nodeImages.size()).forEach(i -> meeting.add(new LocalLedger(nodeImages.get(i))));
                meeting.add(standaloneWithAny(confirmed.keySet(), author, random));
                for (int pass = 0; pass < 3; pass++) {
                    Collections.shuffle(meeting, random);
                    meeting.forEach(log::exchange);
                }
                meeting.forEach(log::sync);
                for (LocalLedger node : meeting) {
                    log.sync(node);
                    assertEquals(confirmed, content(node), "seed " + seed + ", round " + round);
                }
            }
        }
    }

    /** A node that was standalone, with its own version of a note that the network has or has dropped. */
    private static LocalLedger standaloneWithAny(Set<String> live, LocalLedger network, Random random) {
        LocalLedger alone = standalone();
        String id = "n" + random.nextInt(3);
        if (live.contains(id)
                || network.read(policies -> policies.history().versionOf(id)).generation() > 0) {
            alone.submitIfCurrent(note(ChangeKind.INSERT, id, "alone"));
            alone.submitIfCurrent(note(ChangeKind.UPDATE, id, "still alone"));
        }
        alone.follow(MASTERS);
        return alone;
    }

    private static void changeAtRandom(LocalLedger node, Random random, String text) {
        if (random.nextInt(3) > 0) {
            String id = "n" + random.nextInt(3);
            boolean exists = node.find(id).isPresent();
            node.submitIfCurrent(note(
                    exists ? random.nextBoolean() ? ChangeKind.UPDATE : ChangeKind.DROP : ChangeKind.INSERT, id, text));
            return;
        }
        String cluster = "c" + random.nextInt(2);
        Policy holding = ClusterPolicy.forTable(cluster, cluster, TABLE);
        if (node.find(holding.id()).isEmpty()) {
            node.submit(PolicyChange.of(ChangeKind.INSERT, holding));
            node.submit(grow(TABLE, "v" + text));
        } else if (random.nextBoolean()) {
            node.submit(PolicyChange.of(ChangeKind.WITHDRAW, holding));
        } else {
            node.submit(grow(TABLE, "w" + text));
        }
    }

    @Test
    void whatAWipedMasterConfirmsOutranksCopiesThatComeLater() {
        LocalLedger stale = following();
        LocalLedger current = following();
        Stream.of("updated", "dropped", "again").forEach(id -> confirm(stale, note(ChangeKind.INSERT, id, "first")));
        for (int i = 0; i < 3; i++) {
            confirm(current, note(ChangeKind.UPDATE, "updated", "old" + i));
        }
        confirm(current, note(ChangeKind.DROP, "dropped", ""));
        confirm(current, note(ChangeKind.INSERT, "dropped", "second"));
        confirm(current, note(ChangeKind.DROP, "again", ""));
        log = new FakeMasterLog();

        LocalLedger master = following();
        master.submit(join(1, "site"));
        confirm(master, note(ChangeKind.INSERT, "again", "new"));
        confirm(stale, note(ChangeKind.UPDATE, "updated", "new"));
        confirm(stale, note(ChangeKind.DROP, "dropped", ""));
        log.compact();
        log.sync(current, stale);
        assertEquals(Map.of("node1", "", "again", "new", "updated", "new"), content(current));
        assertEquals(content(current), content(stale));
    }

    @Test
    void bothSidesOfARestoredMastersForkSurvive() {
        LocalLedger before = following();
        LocalLedger after = following();
        Stream.of("a", "b", "c").forEach(id -> confirm(before, note(ChangeKind.INSERT, id, "first")));
        FakeMasterLog image = log.image();
        confirm(before, note(ChangeKind.DROP, "a", ""));
        confirm(before, note(ChangeKind.UPDATE, "c", "second"));
        confirm(before, note(ChangeKind.UPDATE, "c", "third"));

        log = image;
        confirm(after, note(ChangeKind.UPDATE, "b", "second"));
        confirm(after, note(ChangeKind.DROP, "c", ""));
        confirm(after, note(ChangeKind.INSERT, "d", "first"));
        log.sync(before, after);
        assertEquals(Map.of("b", "second", "d", "first"), content(after));
        assertEquals(content(after), content(before));
    }

    @Test
    void aChangeThatIsPendingWhenTheMasterIsWipedIsPublished() {
        LocalLedger node = following();
        confirm(node, note(ChangeKind.INSERT, "n", "first"));
        node.submitIfCurrent(note(ChangeKind.UPDATE, "n", "second"));
        log = new FakeMasterLog();
        LocalLedger other = following();
        log.sync(node, other);
        assertEquals(Map.of("n", "second"), content(other));
    }

    @Test
    void aNodeThatWasWipedWithTheMasterIsNotListedTwice() {
        LocalLedger witness = following();
        witness.submit(join(1, "site"));
        log.sync(witness);
        log = new FakeMasterLog();
        LocalLedger wiped = following();
        wiped.submit(join(2, "site"));
        log.sync(wiped, witness);
        assertEquals(Set.of("node2"), content(witness).keySet());
    }

    @Test
    void aStandaloneNodeBringsATableThatTheNetworkOnceDropped() {
        LocalLedger member = following();
        member.submit(PolicyChange.of(ChangeKind.INSERT, ClusterPolicy.forTable("old", "old", TABLE)));
        member.submit(grow(TABLE, "gone"));
        member.submit(PolicyChange.of(ChangeKind.WITHDRAW, ClusterPolicy.forTable("old", "", TABLE)));
        log.sync(member);

        LocalLedger alone = standalone();
        alone.submit(join(1, "site"));
        alone.setOwnPolicyId("node1");
        alone.submit(PolicyChange.of(ChangeKind.INSERT, ClusterPolicy.forTable("site", "site", TABLE)));
        alone.submit(grow(TABLE, "v"));
        alone.submitIfCurrent(note(ChangeKind.INSERT, "n", "mine"));
        Map<String, String> brought = content(alone);
        alone.follow(MASTERS);
        log.sync(alone, member);
        assertEquals(brought, content(member));
    }

    @Test
    void anotherNetworksDropsDoNotCount() {
        LocalLedger mover = following();
        confirm(mover, note(ChangeKind.INSERT, "n", "theirs"));
        confirm(mover, note(ChangeKind.DROP, "n", ""));
        for (int wipes = 0; wipes < 2; wipes++) {
            log = new FakeMasterLog();
            LocalLedger resident = following();
            resident.submit(join(1, "site"));
            confirm(resident, note(ChangeKind.INSERT, "n", "ours"));
            if (wipes > 0) {
                log = new FakeMasterLog();
                log.sync(resident);
            }
            LocalLedger moved = new LocalLedger(mover.snapshot());
            moved.follow(Address.parseList("127.0.0.1:2"));
            log.sync(moved, resident);
            assertEquals(Map.of("node1", "", "n", "ours"), content(resident));
        }
    }

    @Test
    void aNodeOfThePreviousReleaseCannotResurrectADroppedPolicy() {
        LocalLedger node = following();
        confirm(node, note(ChangeKind.INSERT, "dropped", "first"));
        confirm(node, note(ChangeKind.DROP, "dropped", ""));
        for (String id : List.of("dropped", "unknown")) {
            Policy copied = PolicyFields.of("note", "id", id, "text", "old", "ledger", "global");
            log.add(new LogEntry(
                    id, PolicyChange.of(ChangeKind.INSERT, copied).toEntry().change(), true));
        }
        log.sync(node);
        assertEquals(Map.of("unknown", "old"), content(node));
    }

    @Test
    void aTombstoneIsSmallHoweverLargeItsPolicyWas() {
        LocalLedger node = following();
        for (int i = 0; i < 200; i++) {
            String id = "long".repeat(100) + i;
            confirm(node, note(ChangeKind.INSERT, id, "text".repeat(1_000)));
            confirm(node, note(ChangeKind.DROP, id, ""));
        }
        log.compact();
        int chars = log.entries().stream()
                .mapToInt(entry -> entry.change().length())
                .sum();
        assertTrue(chars < 200 * 45, chars + " characters");
    }
}
