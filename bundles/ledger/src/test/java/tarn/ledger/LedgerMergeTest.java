package tarn.ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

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
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.ledger.Change.Kind;

/** No stale copy undoes a confirmed change, whoever meets whom first. */
class LedgerMergeTest {
    private static final List<Address> MASTERS = Address.parseList("127.0.0.1:1");
    private static final TableName TABLE = new TableName("plant", "m");

    private FakeLog log = new FakeLog();

    private static Copy following() {
        Copy copy = new Copy(Snapshot.EMPTY);
        copy.follow(MASTERS);
        return copy;
    }

    private static Change note(Kind kind, String id, String text) {
        return Change.of(kind, Policies.of("note", "id", id, "text", text));
    }

    private static Change grow(TableName table, String column) {
        return Change.of(Kind.GROW, TablePolicy.of(table, new Schema(List.of(new Column(column, ColumnType.INT)))));
    }

    private static Change join(int member, String cluster) {
        Policy node = Policies.of("operator", "id", "node" + member, "name", cluster, "ip", "127.0.0.1", "port", 9);
        return Change.of(Kind.JOIN, Policies.with(node, "cluster", cluster, "member", member));
    }

    /** Each policy by id, with what matters of it. */
    private static Map<String, String> content(Copy copy) {
        Map<String, String> content = new TreeMap<>();
        for (Policy policy : copy.read(Book::all)) {
            content.put(
                    policy.id(),
                    policy.type().equals(Policies.TABLE)
                            ? TablePolicy.schema(policy).columns().stream()
                                    .map(Column::name)
                                    .sorted()
                                    .collect(Collectors.joining(","))
                            : policy.text("text"));
        }
        return content;
    }

    private void confirm(Copy copy, Change change) {
        log.sync(copy);
        var verdict = copy.submitIfCurrent(change);
        log.sync(copy);
        assertEquals(List.of(), verdict.join().stream().toList());
    }

    @Test
    void confirmedChangesOutliveWipesRestoresAndCompactionInAnyOrderOfMeeting() {
        for (int seed = 0; seed < 150; seed++) {
            Random random = new Random(seed);
            log = new FakeLog();
            List<Copy> nodes =
                    Stream.generate(LedgerMergeTest::following).limit(4).toList();
            List<Snapshot> nodeImages = new ArrayList<>();
            List<FakeLog> masterImages = new ArrayList<>(List.of(new FakeLog()));
            for (int round = 0; round < 4; round++) {
                Copy author = nodes.get(0);
                for (int step = 0; step < 12; step++) {
                    author = nodes.get(random.nextInt(nodes.size()));
                    log.sync(author);
                    changeAtRandom(author, random, round + "_" + step);
                    // An image that holds a change as pending offers it again when it is restored.
                    if (author.snapshot().pending().stream().allMatch(change -> change.seen() != null)) {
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
                        ? new FakeLog()
                        : masterImages.get(random.nextInt(masterImages.size())).image();
                List<Copy> meeting = new ArrayList<>(nodes);
                random.ints(3, 0, nodeImages.size()).forEach(i -> meeting.add(new Copy(nodeImages.get(i))));
                meeting.add(standaloneWithAny(confirmed.keySet(), author, random));
                for (int pass = 0; pass < 3; pass++) {
                    Collections.shuffle(meeting, random);
                    meeting.forEach(log::exchange);
                }
                meeting.forEach(log::sync);
                for (Copy node : meeting) {
                    log.sync(node);
                    assertEquals(confirmed, content(node), "seed " + seed + ", round " + round);
                }
            }
        }
    }

    /** A node that was alone, and has its own idea of a note that the network has or has dropped. */
    private static Copy standaloneWithAny(Set<String> live, Copy network, Random random) {
        Copy alone = new Copy(Snapshot.EMPTY);
        String id = "n" + random.nextInt(3);
        if (live.contains(id) || network.read(book -> book.history().of(id)).life() > 0) {
            alone.submitIfCurrent(note(Kind.INSERT, id, "alone"));
            alone.submitIfCurrent(note(Kind.UPDATE, id, "still alone"));
        }
        alone.follow(MASTERS);
        return alone;
    }

    private static void changeAtRandom(Copy node, Random random, String text) {
        if (random.nextInt(3) > 0) {
            String id = "n" + random.nextInt(3);
            boolean exists = node.read(book -> book.find(id)).isPresent();
            node.submitIfCurrent(note(exists ? random.nextBoolean() ? Kind.UPDATE : Kind.DROP : Kind.INSERT, id, text));
            return;
        }
        String cluster = "c" + random.nextInt(2);
        Policy holding = Layout.holding(cluster, cluster, TABLE);
        if (node.read(book -> book.find(holding.id())).isEmpty()) {
            node.submit(Change.of(Kind.INSERT, holding));
            node.submit(grow(TABLE, "v" + text));
        } else if (random.nextBoolean()) {
            node.submit(Change.of(Kind.WITHDRAW, holding));
        } else {
            node.submit(grow(TABLE, "w" + text));
        }
    }

    @Test
    void whatAWipedMasterConfirmsOutranksCopiesThatComeLater() {
        Copy stale = following();
        Copy current = following();
        Stream.of("updated", "dropped", "again").forEach(id -> confirm(stale, note(Kind.INSERT, id, "first")));
        for (int i = 0; i < 3; i++) {
            confirm(current, note(Kind.UPDATE, "updated", "old" + i));
        }
        confirm(current, note(Kind.DROP, "dropped", ""));
        confirm(current, note(Kind.INSERT, "dropped", "second"));
        confirm(current, note(Kind.DROP, "again", ""));
        log = new FakeLog();

        Copy master = following();
        master.submit(join(1, "site"));
        confirm(master, note(Kind.INSERT, "again", "new"));
        confirm(stale, note(Kind.UPDATE, "updated", "new"));
        confirm(stale, note(Kind.DROP, "dropped", ""));
        log.compact();
        log.sync(current, stale);
        assertEquals(Map.of("node1", "", "again", "new", "updated", "new"), content(current));
        assertEquals(content(current), content(stale));
    }

    @Test
    void bothSidesOfARestoredMastersForkSurvive() {
        Copy before = following();
        Copy after = following();
        Stream.of("a", "b", "c").forEach(id -> confirm(before, note(Kind.INSERT, id, "first")));
        FakeLog image = log.image();
        confirm(before, note(Kind.DROP, "a", ""));
        confirm(before, note(Kind.UPDATE, "c", "second"));
        confirm(before, note(Kind.UPDATE, "c", "third"));

        log = image;
        confirm(after, note(Kind.UPDATE, "b", "second"));
        confirm(after, note(Kind.DROP, "c", ""));
        confirm(after, note(Kind.INSERT, "d", "first"));
        log.sync(before, after);
        assertEquals(Map.of("b", "second", "d", "first"), content(after));
        assertEquals(content(after), content(before));
    }

    @Test
    void aChangeThatIsPendingWhenTheMasterIsWipedIsPublished() {
        Copy node = following();
        confirm(node, note(Kind.INSERT, "n", "first"));
        node.submitIfCurrent(note(Kind.UPDATE, "n", "second"));
        log = new FakeLog();
        Copy other = following();
        log.sync(node, other);
        assertEquals(Map.of("n", "second"), content(other));
    }

    @Test
    void aNodeThatWasWipedWithTheMasterIsNotListedTwice() {
        Copy witness = following();
        witness.submit(join(1, "site"));
        log.sync(witness);
        log = new FakeLog();
        Copy wiped = following();
        wiped.submit(join(2, "site"));
        log.sync(wiped, witness);
        assertEquals(Set.of("node2"), content(witness).keySet());
    }

    @Test
    void aStandaloneNodeBringsATableThatTheNetworkOnceDropped() {
        Copy member = following();
        member.submit(Change.of(Kind.INSERT, Layout.holding("old", "old", TABLE)));
        member.submit(grow(TABLE, "gone"));
        member.submit(Change.of(Kind.WITHDRAW, Layout.holding("old", "", TABLE)));
        log.sync(member);

        Copy alone = new Copy(Snapshot.EMPTY);
        alone.submit(join(1, "site"));
        alone.self("node1");
        alone.submit(Change.of(Kind.INSERT, Layout.holding("site", "site", TABLE)));
        alone.submit(grow(TABLE, "v"));
        alone.submitIfCurrent(note(Kind.INSERT, "n", "mine"));
        Map<String, String> brought = content(alone);
        alone.follow(MASTERS);
        log.sync(alone, member);
        assertEquals(brought, content(member));
    }

    @Test
    void anotherNetworksDropsDoNotCount() {
        Copy mover = following();
        confirm(mover, note(Kind.INSERT, "n", "theirs"));
        confirm(mover, note(Kind.DROP, "n", ""));
        for (int wipes = 0; wipes < 2; wipes++) {
            log = new FakeLog();
            Copy resident = following();
            resident.submit(join(1, "site"));
            confirm(resident, note(Kind.INSERT, "n", "ours"));
            if (wipes > 0) {
                log = new FakeLog();
                log.sync(resident);
            }
            Copy moved = new Copy(mover.snapshot());
            moved.follow(Address.parseList("127.0.0.1:2"));
            log.sync(moved, resident);
            assertEquals(Map.of("node1", "", "n", "ours"), content(resident));
        }
    }

    @Test
    void theCopyOfANodeOfTheLastVersionBringsNoDroppedPolicyBack() {
        Copy node = following();
        confirm(node, note(Kind.INSERT, "dropped", "first"));
        confirm(node, note(Kind.DROP, "dropped", ""));
        for (String id : List.of("dropped", "unknown")) {
            Policy copied = Policies.of("note", "id", id, "text", "old", "ledger", "global");
            log.add(new Entry(id, Change.of(Kind.INSERT, copied).entry().change(), true));
        }
        log.sync(node);
        assertEquals(Map.of("unknown", "old"), content(node));
    }

    @Test
    void aRememberedDropIsSmallHoweverLargeItsPolicyWas() {
        Copy node = following();
        for (int i = 0; i < 200; i++) {
            String id = "long".repeat(100) + i;
            confirm(node, note(Kind.INSERT, id, "text".repeat(1_000)));
            confirm(node, note(Kind.DROP, id, ""));
        }
        log.compact();
        int chars = log.entries().stream()
                .mapToInt(entry -> entry.change().length())
                .sum();
        assertTrue(chars < 200 * 45, chars + " characters");
    }
}
