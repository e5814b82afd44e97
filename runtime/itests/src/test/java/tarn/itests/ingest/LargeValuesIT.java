package tarn.itests.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.itests.harness.MosquittoBroker;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Under a gateway's heap, a body loads and can be read back, or it is refused for good. */
class LargeValuesIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final int LIMIT = 16 << 20;

    private static TarnNode node;

    @BeforeAll
    static void start() {
        node = NODES.create("standalone").javaOptions("-Xmx128m").start();
        node.post("connect dbms plain where type = sqlite and layout = rows").ok();
    }

    @ParameterizedTest
    @CsvSource({"plant, x, 1", "plain, 😀\", 5"})
    void valuesAtTheLimitLoadAndComeBack(String dbms, String unit, int unitBytes) {
        String table = "t" + unitBytes;
        String value = unit.repeat((LIMIT - 1) / unitBytes / (unit.length() > 1 ? 2 : 1));
        String rows = row(Map.of("n", 0, "v", "a" + value)) + row(Map.of("n", 1, "v", "b" + value));
        node.put(table, rows, "dbms", dbms).ok();
        JsonNode stored = node.sql(dbms, "format = json:list and stat = false", "select v from " + table)
                .ok()
                .json();
        assertTrue(stored.at("/0/v").asText().equals("a" + value)
                && stored.at("/1/v").asText().equals("b" + value));
    }

    @Test
    void aBodyOfLongRowsMayOutgrowTheHeap() {
        String body = IntStream.range(0, 130)
                .mapToObj(n -> row(Map.of("v", n + "x".repeat(1 << 20))))
                .collect(Collectors.joining());
        node.put("many", body).ok();
        assertEquals(130, node.count("many"));
    }

    @Test
    void aRowThatCanNeverFitIsRefusedForGood() {
        Map<String, String> wide = new HashMap<>();
        IntStream.range(0, 500).forEach(column -> wide.put("c" + column, "x".repeat(60_000)));
        String longest = "x".repeat(LIMIT - 1);
        for (Map<String, ?> row : List.of(wide, Map.of("v", "€" + longest), Map.of("a", longest, "b", longest))) {
            node.put("never", row(row)).refused(413, "-Xmx");
        }
    }

    @Test
    void aBrokersLongMessagesLoadOrAreSetAside() throws Exception {
        try (MosquittoBroker broker = new MosquittoBroker()) {
            node.post("run msg client where broker = 127.0.0.1 and port = " + broker.port()
                            + " and topic = (name = long and dbms = plant and table = sent"
                            + " and column.v.str = \"bring [v]\")")
                    .ok();
            for (int length : List.of(LIMIT - 1, 23 << 20, LIMIT - 1)) {
                broker.publish("long", row(Map.of("v", "x".repeat(length))));
            }
            eventually().ignoreExceptions().untilAsserted(() -> assertEquals(2, node.count("sent")));
            assertTrue(node.get("get refused rows").ok().text().contains("long.err_"));
            node.post("exit msg client all").ok();
        }
    }

    private static String row(Map<String, ?> values) {
        return RestResponse.JSON.valueToTree(values).toString();
    }
}
