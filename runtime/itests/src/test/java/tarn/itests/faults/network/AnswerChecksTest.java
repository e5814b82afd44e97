package tarn.itests.faults.network;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tarn.itests.harness.RestResponse;

/** The fault run proves nothing unless its checks refuse wrong answers. */
class AnswerChecksTest {
    private static final BitSet REQUIRED = RowSets.range(0, 3);
    private static final BitSet SENT = RowSets.range(0, 4);
    private static final List<int[]> WRONG = List.of(
            new int[] {}, new int[] {0, 1}, new int[] {0, 1, 3}, new int[] {0, 1, 2, 2}, new int[] {0, 1, 2, 4});

    @Test
    void onlyARowInDoubtMayBeThereOrNot() {
        assertEquals(REQUIRED, AnswerChecks.checkRows(rows(0, 1, 2), 0, REQUIRED, SENT));
        assertEquals(SENT, AnswerChecks.checkRows(rows(3, 2, 1, 0), 0, REQUIRED, SENT));
        AnswerChecks.checkTotals(totals(0, 1, 2), REQUIRED, SENT);
        AnswerChecks.checkTotals(totals(0, 1, 2, 3), REQUIRED, SENT);
    }

    @Test
    void missingRepeatedAndInventedRowsAreFound() {
        for (int[] numbers : WRONG) {
            assertThrows(AssertionError.class, () -> AnswerChecks.checkRows(rows(numbers), 0, REQUIRED, SENT));
            assertThrows(AssertionError.class, () -> AnswerChecks.checkTotals(totals(numbers), REQUIRED, SENT));
        }
    }

    @Test
    void aChangedValueIsFoundInAnyColumn() {
        for (String column : NumberedReading.COLUMNS.split(", ", -1)) {
            assertThrows(
                    AssertionError.class,
                    () -> AnswerChecks.checkRows(change(rows(0, 1, 2), column), 0, REQUIRED, SENT));
        }
        for (String column : List.of("block", "c", "n", "level", "noise")) {
            assertThrows(
                    AssertionError.class,
                    () -> AnswerChecks.checkTotals(change(totals(0, 1, 2), column), REQUIRED, SENT));
        }
    }

    private static JsonNode change(JsonNode answer, String column) {
        ((ObjectNode) answer.get(0)).put(column, 77);
        return answer;
    }

    private static JsonNode rows(int... numbers) {
        ArrayNode rows = RestResponse.JSON.createArrayNode();
        for (int n : numbers) {
            ObjectNode row = RestResponse.JSON.valueToTree(new NumberedReading(n).fields());
            rows.add(row.put("timestamp", "2026-03-01T00:00:0" + n + ".000000Z"));
        }
        return rows;
    }

    private static JsonNode totals(int... numbers) {
        ArrayNode blocks = RestResponse.JSON.createArrayNode();
        int sum = IntStream.of(numbers).sum();
        blocks.addObject()
                .put("block", 0)
                .put("c", numbers.length)
                .put("n", sum)
                .put("level", NumberedReading.sumOfLevels(numbers.length, sum))
                .put(
                        "noise",
                        IntStream.of(numbers)
                                .mapToLong(n -> new NumberedReading(n).noise())
                                .sum());
        return blocks;
    }
}
