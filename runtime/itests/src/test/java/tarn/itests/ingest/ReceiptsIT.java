package tarn.itests.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NumberedRows;
import tarn.itests.harness.TarnNode;

/** What becomes of receipts, and of files that are sent again, once their rows are gone. */
class ReceiptsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final TarnNode NODE = NODES.create("standalone");
    private static final int REQUESTS = 150;

    @BeforeAll
    static void start() {
        NodeExtension.startAll(NODE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"columns", "rows"})
    void aReceiptStaysWhileAnyOfItsRowsDoes(String layout) {
        String dbms = "by_" + layout;
        NODE.post("connect dbms " + dbms + " where type = sqlite and layout = " + layout)
                .ok();
        NODE.post("partition " + dbms + " t using timestamp by 1 day").ok();
        String bothDays = reading(1, -1) + reading(2, -1);
        put(dbms, bothDays);
        put(dbms, reading(1, -2), "Idempotency-Key", "timed");
        for (int n = 0; n < REQUESTS; n++) {
            put(dbms, reading(1 + n % 2, n));
        }
        put(dbms, reading(1, REQUESTS));
        assertEquals("", put(dbms, bothDays).path("rows_remaining").asText());

        NODE.post("drop partition par_t_2026_03_01_d01_timestamp where dbms = " + dbms + " and table = t")
                .ok();
        assertEquals("1", put(dbms, bothDays).path("rows_remaining").asText());
        assertFalse(put(dbms, reading(1, 0)).has("duplicate"));
        assertTrue(put(dbms, reading(1, 0)).has("duplicate"));
        assertTrue(put(dbms, reading(2, 1)).has("duplicate"));

        // The second day's, the file of both days, the keyed one and the reloaded one. The sweep may have come before
        // the reload, and then it left the last receipt too.
        eventually().until(() -> files(dbms) <= REQUESTS / 2 + 4);
        assertTrue(files(dbms) >= REQUESTS / 2 + 3);
        assertEquals(
                "0",
                put(dbms, reading(1, -2), "Idempotency-Key", "timed")
                        .path("rows_remaining")
                        .asText());
        assertFalse(put(dbms, reading(1, -2), "Idempotency-Key", "other").has("duplicate"));
        assertEquals(REQUESTS / 2 + 3, count(dbms, "t"));
    }

    @Test
    void theSecondCopyOfSmallCommitsGoesOnceTheArchiveHasThem() {
        Path recent = NODE.directory("data_dir").resolve(".commits/trickle.columns/recent");
        put("trickle", reading(1, 0));
        assertTrue(Files.exists(recent));
        IntStream.range(1, 400).forEach(n -> put("trickle", reading(1, n)));

        eventually().until(() -> recent.toFile().length() <= 64 << 10);
        assertEquals(400, count("trickle", "t"));
    }

    @Test
    void aDeletedFileLoadsAgainAndTheChangeIsNoBatch() {
        String file = reading(1, 1) + reading(1, 2);
        put("fixed", file);
        delete("n = 1");
        assertEquals("1", put("fixed", file).path("rows_remaining").asText());
        delete("n = 2");
        assertFalse(put("fixed", file).has("duplicate"));
        assertEquals(2, count("fixed", "t"));
        eventually().until(() -> count("almgm", "tsd_info where dbms_name = 'fixed'") == files("fixed"));
        assertFalse(NODE.get("get tsd list").ok().text().contains("-"));
    }

    private static void delete(String condition) {
        NODE.post("sql fixed \"delete from t where " + condition + "\"").ok();
    }

    private static long count(String dbms, String from) {
        return NumberedRows.numbers(
                        NODE.sql(dbms, "format=json:list and stat=false", "select count(*) as n from " + from))
                .get(0);
    }

    private static int files(String dbms) {
        return NODE.get("get tsd summary where format = json")
                .json()
                .path(dbms + ".t")
                .path("files")
                .asInt();
    }

    private static JsonNode put(String dbms, String body, String... headers) {
        String[] all =
                Stream.concat(Stream.of("dbms", dbms), Stream.of(headers)).toArray(String[]::new);
        return NODE.put("t", body, all).ok().json();
    }

    private static String reading(int day, int n) {
        return "{\"timestamp\": \"2026-03-0%dT10:00:00Z\", \"n\": %d}".formatted(day, n);
    }
}
