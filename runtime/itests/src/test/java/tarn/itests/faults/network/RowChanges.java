package tarn.itests.faults.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.faults.network.FaultWorkload.obstacleUnless;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/**
 * Takes numbered pairs of rows through a load, a second load of the same keys, an UPDATE of one row and a DELETE of the
 * other. A pair that has been through all four must be one row with its number as its value, for good.
 */
final class RowChanges {
    static final Duration REST = Duration.ofMillis(150);

    private static final String TABLE = "c";
    private static final String ROWS = "select n, part, v from c";

    private enum ChangeStep {
        LOAD,
        REPLACE,
        UPDATE,
        DELETE
    }

    private final FaultNetwork network;
    private final RowHistory history;
    private final Random random;
    private final Lock sending = new ReentrantLock(true);

    /** The finished pairs, and the member that each was sent to. */
    private final Map<Integer, TarnNode> finished = new ConcurrentHashMap<>();

    private int number;
    private ChangeStep step = ChangeStep.LOAD;
    private TarnNode member;
    private int lossesAtStart;

    RowChanges(FaultNetwork network, RowHistory history, long seed) {
        this.network = network;
        this.history = history;
        this.random = new Random(seed);
        member = network.operators().get(0);
    }

    Optional<String> createTable() {
        RestResponse reply =
                network.query().change("create table if not exists c (n int, part text, v int, primary key (n, part))");
        return obstacleUnless(
                reply.status() == 200
                        && network.operators().stream()
                                .allMatch(node -> node.get("blockchain get table where name = c")
                                        .text()
                                        .contains("primary_key")),
                reply.text());
    }

    void change() {
        sending.lock();
        try {
            // A member that was set back no longer has the earlier steps.
            if (losses() != lossesAtStart || (step == ChangeStep.LOAD && !network.isUp(member))) {
                beginPair();
            }
            if (!network.isUp(member) || !network.isUp(network.query()) || !tryStep()) {
                return;
            }
            if (step != ChangeStep.DELETE) {
                step = ChangeStep.values()[step.ordinal() + 1];
                return;
            }
            finished.put(number, member);
            beginPair();
            checkNetworkAnswer();
        } catch (UncheckedIOException noReply) {
            // The step may or may not have happened, so it is sent again.
        } finally {
            sending.unlock();
        }
    }

    private void beginPair() {
        number++;
        step = ChangeStep.LOAD;
        member = network.operators().get(random.nextInt(network.operators().size()));
        lossesAtStart = losses();
    }

    private int losses() {
        return network.groupOf(member).stream().mapToInt(history::losses).sum();
    }

    private boolean tryStep() {
        String row = " where n = " + number + " and part = ";
        String pair = "{\"n\": %1$d, \"part\": \"kept\", \"v\": %2$d} {\"n\": %1$d, \"part\": \"gone\", \"v\": %2$d}";
        RestResponse reply = switch (step) {
            case LOAD -> member.put(TABLE, pair.formatted(number, -2));
            case REPLACE -> member.stream(TABLE, pair.formatted(number, -1));
            case UPDATE -> network.query().change("update c set v = n" + row + "'kept'");
            case DELETE -> network.query().change("delete from c" + row + "'gone'");
        };
        if (reply.status() != 200) {
            AnswerChecks.checkRefusal(reply);
            return false;
        }
        if (step == ChangeStep.LOAD || step == ChangeStep.REPLACE) {
            return true;
        }
        // The member that ran it may have had only the first load's row, if it names another that it could not see.
        boolean sawAll = reply.header("Tarn-Unheard").isEmpty();
        long rows = reply.json().findValues("rows").stream()
                .mapToLong(JsonNode::asLong)
                .sum();
        assertTrue(
                !sawAll || step == ChangeStep.DELETE || rows == 1,
                () -> "The update of pair " + number + " gave " + reply.text());
        return sawAll;
    }

    private void checkNetworkAnswer() {
        Set<Integer> pairs = Set.copyOf(finished.keySet());
        RestResponse reply = network.query().query(ROWS);
        if (reply.status() != 200) {
            AnswerChecks.checkRefusal(reply);
        } else if (reply.header("Tarn-Unheard").isEmpty()) {
            assertEquals(Optional.empty(), wrongPair(reply.json(), pairs), "The network's answer is wrong");
        }
    }

    /** What keeps a member from having all of its cluster's changes, if anything does. */
    Optional<String> uncopied(TarnNode holder) {
        Set<Integer> pairs = finished.entrySet().stream()
                .filter(pair -> network.groupOf(holder).contains(pair.getValue()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        RestResponse comparison = holder.get("test cluster data where dbms = plant and table = c and format = json");
        if (comparison.status() != 200
                || !comparison.json().findValuesAsText("Result").stream().allMatch("in sync"::equals)) {
            return Optional.of(holder + ": " + comparison.text());
        }
        if (pairs.isEmpty()) {
            return Optional.empty();
        }
        RestResponse reply = holder.query(ROWS, "destination", "");
        return (reply.status() == 200 ? wrongPair(reply.json(), pairs) : Optional.of(reply.text()))
                .map(wrong -> holder + ": " + wrong);
    }

    private static Optional<String> wrongPair(JsonNode rows, Set<Integer> pairs) {
        Map<Integer, List<String>> found = rows.valueStream()
                .collect(Collectors.groupingBy(
                        row -> row.path("n").asInt(),
                        Collectors.mapping(
                                row -> row.path("part").asText() + " " + row.path("v"), Collectors.toList())));
        return pairs.stream()
                .filter(pair -> !List.of("kept " + pair).equals(found.get(pair)))
                .findAny()
                .map(pair -> "pair " + pair + " is " + found.get(pair));
    }

    int finishedPairs() {
        return finished.size();
    }

    /** Waits for the request that is under way, and holds later ones while an action runs. */
    void whilePaused(Runnable action) {
        sending.lock();
        try {
            action.run();
        } finally {
            sending.unlock();
        }
    }
}
