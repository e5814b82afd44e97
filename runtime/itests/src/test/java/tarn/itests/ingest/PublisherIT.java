package tarn.itests.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.NumberedRows;
import tarn.itests.harness.TarnNode;

/** A publisher in front of one site. */
class PublisherIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode site;
    private static TarnNode publisher;

    @BeforeAll
    static void start() {
        site = NODES.create("standalone");
        publisher = NODES.create("publisher").env("TZ", "Asia/Tokyo");
        NodeExtension.startAll(site, publisher);
        publisher
                .post("set data distribution where dbms = plant and table = * and dest = " + site.address())
                .ok();
    }

    @Test
    void acknowledgedRowsArriveOnceThoughBothSidesAreKilled() {
        NumberedRows rows = new NumberedRows("killed");
        try (rows) {
            rows.writeTo(publisher, "file", Duration.ofMillis(50))
                    .writeTo(publisher, "streaming", Duration.ofMillis(20));
            NodeRestClient.eventually().untilAsserted(() -> assertTrue(site.count("killed") > 20));
            site.kill();
            rows.awaitMore(10);
            publisher.kill();
            NodeExtension.startAll(site, publisher);
            rows.awaitMore(10);
        }
        awaitDelivery();
        NumberedRows.assertOnce(
                rows.acknowledged(), NumberedRows.numbers(site.query("select n from killed")), "the site");
    }

    @Test
    void rowsKeepThePublishersZoneAndARepeatCountsOnce() {
        String body = "{\"timestamp\": \"2026-03-01 09:00:00\", \"v\": 1}";
        publisher.put("zoned", body).ok();
        awaitDelivery();
        assertTrue(publisher.put("zoned", body).ok().json().path("duplicate").asBoolean());
        awaitDelivery();
        assertEquals(
                "[{\"timestamp\":\"2026-03-01T00:00:00.000000Z\"}]",
                site.sql("plant", "format=json:list and stat=false and timezone=utc", "select timestamp from zoned")
                        .ok()
                        .json()
                        .toString());
    }

    @Test
    void aDroppedFileLoadsAgainUnlessItsKeyShowsARetry() {
        String keyed = "{\"timestamp\": \"2026-03-01T10:00:00Z\", \"n\": 1}";
        String plain = "{\"timestamp\": \"2026-03-01T10:00:00Z\", \"n\": 2}";
        site.post("partition plant again using timestamp by 1 day").ok();
        for (int round = 0; round < 2; round++) {
            publisher.put("again", keyed, "Idempotency-Key", "first").ok();
            publisher.put("again", plain).ok();
            awaitDelivery();
            assertEquals(
                    round == 0 ? List.of(1L, 2L) : List.of(2L),
                    NumberedRows.numbers(site.query("select n from again order by n")));
            site.post("drop partition * where dbms = plant and table = again").ok();
        }
    }

    @Test
    void aLargeBodyIsCheckedToItsEndAndKnownByItsTimes() {
        String timed = "{\"timestamp\": \"2026-03-01T10:00:00Z\", \"v\": 1}\n".repeat(3_000);
        String untimed = "{\"v\": 1}\n".repeat(10_000);
        publisher.put("large", timed + "{\"v\": ").refused(400, "line 3001");
        publisher.put("large", "1\n".repeat(50_000)).refused(400, "No row");
        for (String body : List.of(timed, untimed, untimed + timed)) {
            assertEquals(
                    body.lines().count(),
                    publisher.put("large", body).ok().json().path("rows").asLong());
            assertEquals(
                    !body.equals(untimed),
                    publisher.put("large", body).ok().json().has("duplicate"));
        }
        awaitDelivery();
        assertEquals(36_000, site.count("large"));
    }

    @Test
    void whatTheOperatorRefusesIsReportedOnThePublisher() {
        publisher.put("typed", "{\"ts\": 1772359200}").ok();
        publisher.put("typed", "[{\"v\": 2}, {\"ts\": \"partly\"}]").ok();
        publisher.put("typed", "{\"ts\": \"wholly\"}").ok();
        awaitDelivery();
        assertEquals(2, site.count("typed"));
        for (String command : List.of("get error log", "get refused rows")) {
            String report = publisher.get(command).ok().text();
            assertTrue(report.contains("partly") && report.contains("wholly"), report);
        }
    }

    @Test
    void aNodeIsNeverBothOperatorAndPublisher() {
        site.post("run publisher").refused(400, "tarn.publisher");
        String jar = publisher.get("get bundles where format=json").ok().json().findValuesAsText("file").stream()
                .filter(file -> file.endsWith("tarn.publisher.jar"))
                .findFirst()
                .orElseThrow();
        site.post("bundle install " + jar, site.asAdmin()).ok();
        site.post("run publisher").refused(400, "exit operator");
        site.post("exit operator").ok();
        site.post("run publisher").ok();
        site.post("run operator").refused(400, "exit publisher");
        site.post("exit publisher").ok();
        site.post("run operator").ok();
    }

    private static void awaitDelivery() {
        NodeRestClient.eventually().untilAsserted(() -> {
            JsonNode report =
                    publisher.get("get publisher where format=json").ok().json();
            assertEquals(0, report.at("/spool/batches").asInt(-1), report.toString());
        });
    }
}
