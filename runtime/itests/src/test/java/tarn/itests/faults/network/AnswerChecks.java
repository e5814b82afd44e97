package tarn.itests.faults.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.faults.network.RowSets.describe;
import static tarn.itests.faults.network.RowSets.difference;
import static tarn.itests.faults.network.RowSets.intersection;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import tarn.itests.harness.RestResponse;

/** The two statements that the run asks, and whether a reply to one is right. */
final class AnswerChecks {
    static final String OPTIONS = "format=json:list and stat=false and timezone=utc";
    static final String TOTALS =
            "select block, count(*) as c, sum(n) as n, sum(level) as level, sum(noise) as noise from "
                    + NumberedReading.TABLE + " group by block";

    private static final int DAMAGED = 1012;

    private AnswerChecks() {}

    static String rowsFrom(int first) {
        return "select " + NumberedReading.COLUMNS + " from " + NumberedReading.TABLE + " where n >= " + first;
    }

    /**
     * Checks that each row was sent, comes once and has its values, and that none is missing. Returns their numbers.
     */
    static BitSet checkRows(JsonNode answer, int first, BitSet required, BitSet sent) {
        BitSet found = new BitSet();
        for (JsonNode row : answer) {
            int n = row.path("n").asInt(-1);
            assertTrue(n >= first && sent.get(n), () -> "A row that was never sent there, or not asked for: " + row);
            assertTrue(
                    new NumberedReading(n).matches(row),
                    () -> "Changed values: " + row + " for " + new NumberedReading(n).fields());
            assertFalse(found.get(n), () -> "Row " + n + " comes twice");
            found.set(n);
        }
        BitSet missing = difference(required, found);
        missing.clear(0, first);
        assertTrue(missing.isEmpty(), () -> "The answer lacks " + describe(missing));
        return found;
    }

    /** Checks that each block's totals are those of its required rows and some of its other sent ones. */
    static void checkTotals(JsonNode answer, BitSet required, BitSet sent) {
        Map<Integer, JsonNode> blocks = new HashMap<>();
        for (JsonNode totals : answer) {
            int block = totals.path("block").asInt(-1);
            assertTrue(
                    block >= 0 && block <= sent.length() / NumberedReading.BLOCK_ROWS,
                    () -> "An unknown block: " + totals);
            assertEquals(null, blocks.put(block, totals), "A block comes twice");
        }
        BitSet optional = difference(sent, required);
        for (int from = 0; from < sent.length(); from += NumberedReading.BLOCK_ROWS) {
            JsonNode totals =
                    blocks.getOrDefault(from / NumberedReading.BLOCK_ROWS, RestResponse.JSON.createObjectNode());
            BitSet block = RowSets.range(from, from + NumberedReading.BLOCK_ROWS);
            BitSet must = intersection(required, block);
            BitSet may = intersection(optional, block);
            assertTrue(
                    possible(totals, must.stream().toArray(), may.stream().toArray()),
                    () -> "The totals " + totals + " are not those of " + describe(must) + " and some of "
                            + describe(may));
        }
    }

    private static boolean possible(JsonNode totals, int[] required, int[] optional) {
        long count = totals.path("c").asLong();
        long sum = totals.path("n").asLong();
        long more = count - required.length;
        if (more < 0
                || more > optional.length
                || totals.path("level").asDouble() != NumberedReading.sumOfLevels(count, sum)) {
            return false;
        }
        long rest = sum - IntStream.of(required).asLongStream().sum();
        long least = IntStream.of(optional).limit(more).asLongStream().sum();
        long most = IntStream.of(optional)
                .skip(optional.length - more)
                .asLongStream()
                .sum();
        long noise = IntStream.of(required)
                .mapToLong(n -> new NumberedReading(n).noise())
                .sum();
        return rest >= least
                && rest <= most
                && (more > 0 || totals.path("noise").asLong() == noise);
    }

    /** Checks that a refusal blames a fault and not the request, and says which. */
    static void checkRefusal(RestResponse reply) {
        boolean fault = reply.status() == 503
                || reply.status() == 507
                || (reply.status() == 500 && reply.json().path("err_code").asInt() == DAMAGED);
        assertTrue(
                fault && !reply.json().path("err_text").asText().isBlank(),
                () -> "An error that names no fault: " + reply.status() + " " + reply.text());
    }
}
