package tarn.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeClient.eventually;
import static tarn.itests.harness.NumberedRows.assertOnce;
import static tarn.itests.harness.NumberedRows.numbers;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.Nodes;
import tarn.itests.harness.NumberedRows;
import tarn.itests.harness.Relay;
import tarn.itests.harness.Response;
import tarn.itests.harness.TarnNode;

/**
 * Writes numbered rows to a network and queries them while its nodes are killed, frozen and cut off, one at a time. The
 * system properties {@code faults} and {@code seed} choose the run.
 */
class FaultRunIT {
    @RegisterExtension
    static final Nodes NODES = new Nodes();

    private static final int FAULTS = Integer.getInteger("faults", 3);
    private static final long SEED = Long.getLong("seed", 1);
    private static final Duration PAUSE = Duration.ofMillis(60);

    private final Random random = new Random(SEED);
    private final TarnNode master = NODES.create("master").name("master");
    private final TarnNode query = NODES.create("query").name("query").master(master);
    private final TarnNode publisher =
            NODES.create("publisher").name("publisher").master(master);
    private final List<List<TarnNode>> clusters = List.of(cluster("east"), cluster("west"));
    private final List<TarnNode> operators =
            clusters.stream().flatMap(List::stream).toList();
    private final NumberedRows rows = new NumberedRows("f");
    private final Relay relay = new Relay();
    private int answered;
    private int refused;

    /** Rows up to this number have been checked in earlier rounds, and will be again at the end. */
    private long checked;

    private enum Fault {
        KILL,
        FREEZE,
        CUT_OFF
    }

    private List<TarnNode> cluster(String name) {
        return Stream.of(1, 2)
                .map(i -> NODES.create("operator").name(name + i).master(master).cluster(name))
                .toList();
    }

    @Test
    void noAcknowledgedRowIsLostRepeatedOrSilentlyLeftOut() throws IOException {
        try (relay) {
            start();
            try (rows) {
                operators.forEach(node -> rows.writeTo(node, random.nextBoolean() ? "streaming" : "file", PAUSE));
                rows.writeTo(publisher, "streaming", PAUSE).writeTo(publisher, "file", PAUSE);
                eventually()
                        .until(() -> operators.stream()
                                .noneMatch(node -> rows.acknowledged(
                                                row -> row.node().equals(node))
                                        .isEmpty()));
                List<Fault> kinds = new ArrayList<>(List.of(Fault.values()));
                for (int round = 0; round < FAULTS; round++) {
                    if (round % kinds.size() == 0) {
                        Collections.shuffle(kinds, random);
                    }
                    inflict(kinds.get(round % kinds.size()), round);
                }
            }
            checked = 0;
            awaitCaughtUp(rows.acknowledged());
            for (List<TarnNode> cluster : clusters) {
                eventually()
                        .untilAsserted(() ->
                                assertEquals(Set.copyOf(stored(cluster.get(0))), Set.copyOf(stored(cluster.get(1)))));
            }
        }
        System.out.printf(
                "Seed %d, %d faults: %d rows acknowledged; during faults %d queries answered in full and %d refused.%n",
                SEED, FAULTS, rows.acknowledged().size(), answered, refused);
    }

    private void start() throws IOException {
        Nodes.startAll(Stream.concat(Stream.of(master, query, publisher), operators.stream())
                .toArray(TarnNode[]::new));
        for (TarnNode operator : operators) {
            relay.front(operator);
        }
        for (TarnNode operator : operators) {
            eventually()
                    .untilAsserted(() -> assertEquals(
                            List.of("OK", "OK"),
                            operator.get("test cluster setup where format=json")
                                    .ok()
                                    .json()
                                    .findValuesAsText("Result")));
        }
    }

    private void inflict(Fault fault, int round) {
        long newest = rows.last();
        Set<Long> settled = rows.acknowledged(row -> row.n() > checked);
        awaitCaughtUp(settled);
        List<TarnNode> candidates = new ArrayList<>(operators);
        if (round >= Fault.values().length) {
            candidates.addAll(fault == Fault.CUT_OFF ? List.of(query, publisher) : List.of(master, query, publisher));
        }
        TarnNode victim = candidates.get(random.nextInt(candidates.size()));
        String when = "in round " + round + " of seed " + SEED + ", " + fault + " " + victim;
        switch (fault) {
            case KILL -> victim.kill();
            case FREEZE -> victim.freeze();
            case CUT_OFF -> relay.cutOff(victim);
        }
        Instant end = Instant.now().plusMillis(1_000 + random.nextInt(2_000));
        do {
            if (victim.equals(query) && fault != Fault.CUT_OFF) {
                rows.awaitMore(10);
            } else {
                ask(settled, victim, when);
            }
        } while (Instant.now().isBefore(end));
        switch (fault) {
            case KILL -> victim.start();
            case FREEZE -> victim.thaw();
            case CUT_OFF -> rejoin(victim);
        }
        // The member that is back must not answer with what it had when it left.
        for (int i = 0; i < 4; i++) {
            ask(settled, victim, "after the fault " + when);
        }
        checked = Math.max(checked, newest - 100);
    }

    /** A member that was cut off learns what it missed only once a call gets through, which a busy machine may delay. */
    private void rejoin(TarnNode victim) {
        relay.heal();
        eventually().until(() -> !victim.get("get cluster info").text().contains("unreachable"));
    }

    /** A row that only the victim, or only the publisher's spool, holds cannot be asked of anyone else. */
    private void ask(Set<Long> settled, TarnNode victim, String when) {
        Set<Long> expected = new HashSet<>(settled);
        expected.addAll(rows.acknowledged(row -> row.n() > checked
                && !row.node().equals(publisher)
                && (row.copies() == 2 || !row.node().equals(victim))));
        Response reply = select(query, random.nextBoolean() ? "nodes=main" : "nodes=all", "network");
        if (reply.status() == 200) {
            answered++;
            assertOnce(expected, numbers(reply), when);
        } else {
            refused++;
            assertTrue(reply.status() == 503, when + ": " + reply.text());
        }
        rows.awaitMore(5);
    }

    /** Waits until the rows are on both members of one cluster or the other, and the query node finds them. */
    private void awaitCaughtUp(Set<Long> expected) {
        eventually().untilAsserted(() -> {
            for (int side = 0; side < 2; side++) {
                List<Long> stored = new ArrayList<>(stored(clusters.get(0).get(side)));
                stored.addAll(stored(clusters.get(1).get(side)));
                assertOnce(expected, stored, "on replica " + side + " with seed " + SEED);
            }
            assertOnce(expected, numbers(select(query, "committed=true", "network")), "among the committed rows");
        });
    }

    private List<Long> stored(TarnNode operator) {
        return numbers(select(operator, "nodes=main", ""));
    }

    private Response select(TarnNode node, String option, String destination) {
        return node.sql(
                TarnNode.DBMS,
                "format=json:list and stat=false and " + option,
                "select n from f where n > " + checked,
                "destination",
                destination);
    }
}
