package tarn.itests.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.function.DoublePredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** The same readings give the same answers in any order, any split into bodies and over sites, and any format. */
class ReadingOrderIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode COLUMNS = site("columns");
    private static final TarnNode ROWS = site("rows");

    private static TarnNode site(String name) {
        return NODES.create("operator").name(name).cluster(name).master(MASTER);
    }

    @BeforeAll
    static void start() {
        NodeExtension.startAll(MASTER, COLUMNS, ROWS);
        ROWS.post("connect dbms plant where type = sqlite and layout = rows").ok();
    }

    static LongStream seeds() {
        long first = Long.getLong("seed", 1);
        return LongStream.range(first, first + Integer.getInteger("tables", 30));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void countsAggregatesAndFiltersDependOnlyOnTheReadings(long seed) {
        Random random = new Random(seed);
        String table = "t" + seed;
        List<OddReading> readings = new ArrayList<>(IntStream.range(0, 24)
                .mapToObj(n -> OddReading.random(n, random))
                .toList());
        Collections.shuffle(readings, random);

        List<TarnNode> sites = random.nextInt(3) == 0 ? List.of(COLUMNS) : List.of(COLUMNS, ROWS);
        for (int from = 0; from < readings.size(); ) {
            int to = Math.min(readings.size(), from + 1 + random.nextInt(6));
            send(sites.get(random.nextInt(sites.size())), table, readings.subList(from, to), random.nextInt(3));
            from = to;
        }

        // A query fails, and is asked again, while a site has a column that the ledger does not list yet.
        eventually().until(() -> COLUMNS.query("select * from " + table).status() == 200);
        DoubleSummaryStatistics numbers = readings.stream()
                .flatMapToDouble(reading -> reading.number().stream())
                .summaryStatistics();
        assertRow(
                "select count(*), count(v + 0), sum(v), min(v), max(v), avg(v) from " + table,
                readings.size(),
                numbers.getCount(),
                numbers.getSum(),
                numbers.getMin(),
                numbers.getMax(),
                numbers.getAverage());
        assertCount(table, "v > 20", readings, v -> v > 20);
        assertCount(table, "v <= 9.5", readings, v -> v <= 9.5);
        assertCount(table, "v between -5 and 100", readings, v -> v >= -5 && v <= 100);
        assertCount(table, "v = " + numbers.getMax(), readings, v -> v == numbers.getMax());
        assertCount(table, "not (v * 2 < 50)", readings, v -> v * 2 >= 50);
    }

    private static void send(TarnNode site, String table, List<OddReading> body, int format) {
        var reply = switch (format) {
            case 0 -> site.put(table, OddReading.json(body));
            case 1 -> site.put(table, OddReading.csv(body), "type", "csv");
            default -> site.put(table, OddReading.lineProtocol(table, body), "type", "line");
        };
        assertFalse(reply.ok().json().has("rejected"), reply::toString);
    }

    private static void assertCount(String table, String filter, List<OddReading> readings, DoublePredicate test) {
        long expected = readings.stream()
                .flatMapToDouble(reading -> reading.number().stream())
                .filter(test)
                .count();
        assertRow("select count(*) from " + table + " where " + filter, expected);
    }

    private static void assertRow(String select, double... expected) {
        List<JsonNode> row = COLUMNS.rows(select).get(0);
        for (int i = 0; i < expected.length; i++) {
            assertEquals(expected[i], Double.parseDouble(row.get(i).asText()), 1e-9, select + " gave " + row);
        }
    }
}
