package tarn.itests.retention;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/**
 * Plays a small plant on a small disk, with both of the node's clocks moved a day at a time. By default it plays a few
 * months of few rows; {@code -Dyears=3} plays the run that docs/retention.md reports.
 */
class SoakIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final int YEARS = Integer.getInteger("years", 0);
    private static final boolean BRIEF = YEARS == 0;
    private static final int DAYS = BRIEF ? 75 : 365 * YEARS;
    private static final int SAMPLES = BRIEF ? 3 : 2 * YEARS;
    private static final int VIEW_DAYS = BRIEF ? 40 : 365;
    private static final int ROWS_PER_DAY = BRIEF ? 12 : Integer.getInteger("rowsPerDay", 72);
    private static final int PUMPS = 3;
    private static final int KEPT_DAYS = 30;
    private static final long DAY_SECONDS = 86_400;

    private final Random random = new Random(1);

    /** The limits on logs and error files are lowered, so that the run reaches them. */
    private final TarnNode node = NODES.create("standalone")
            .smallDisk(Integer.getInteger("megabytes", 64))
            .steppableClock()
            .javaOptions("-Xmx128m -Dtarn.log.megabytes=1 -Dtarn.log.files=2 -Dtarn.error.bytes=131072");

    /** Day 0 ends at the last whole hour before the run. */
    private final long originSeconds = Instant.now().getEpochSecond() / 3_600 * 3_600;

    @Test
    void whatTheNodeTakesLevelsOff() throws IOException {
        List<String> report = new ArrayList<>(List.of(SoakSample.TITLES));
        List<SoakSample> samples = new ArrayList<>();
        node.start();
        sendDay(0);
        node.change("create materialized view hourly as select time_bucket('1 hour', timestamp) as hour, pump,"
                        + " count(*) as n, avg(flow) as flow, max(temp) as temp from pumps group by 1, 2")
                .ok();
        node.change("alter table pumps set (retention = '" + KEPT_DAYS + " days')")
                .ok();
        node.change("alter materialized view hourly set (retention = '" + VIEW_DAYS + " days')")
                .ok();
        eventually().until(() -> !node.get("get retention").ok().text().contains("Starting"));
        for (int day = 1; day <= DAYS; day++) {
            node.clock().pass(Duration.ofDays(1));
            sendDay(day);
            if (day == DAYS * (samples.size() + 1) / SAMPLES) {
                checkAnswers(day);
                samples.add(SoakSample.of(node, day, this::runQueries));
                report.add(samples.get(samples.size() - 1).line());
                System.out.println(report.get(report.size() - 1));
            }
            // None after the first year, so that a leak has two years to show.
            if (!BRIEF && (day == 365 || day == DAYS)) {
                node.stop();
                long start = System.nanoTime();
                node.start();
                report.add("Start on day %d: %d ms".formatted(day, (System.nanoTime() - start) / 1_000_000));
                checkAnswers(day);
            }
        }
        Files.write(Checkout.ROOT.resolve("runtime/itests/target/soak.txt"), report);
        assertLevel(samples.get(SAMPLES * 2 / 3 - 1), samples.get(SAMPLES - 1), String.join("\n", report));
    }

    private static void assertLevel(SoakSample earlier, SoakSample last, String report) {
        assertTrue(last.stateBytes() < earlier.stateBytes() * 1.2 + (256 << 10), report);
        assertTrue(last.logBytes() < 12 << 20, report);
        // A sample may catch a freeze or a compaction at work.
        assertTrue(last.heapBytes() < earlier.heapBytes() * 1.35, report);
        assertTrue(last.oldFileBytes() < earlier.oldFileBytes() * 1.2 + (256 << 10), report);
        assertTrue(last.files() < earlier.files() * 1.2 + 20, report);
    }

    /** Sends the day's readings, a request for each, and about one bad row for every hundred. */
    private void sendDay(int day) {
        for (int row = 0; row < ROWS_PER_DAY; row++) {
            long time = originSeconds + (day - 1) * DAY_SECONDS + row / PUMPS * DAY_SECONDS * PUMPS / ROWS_PER_DAY;
            send(reading(time, row % PUMPS)).ok();
            if (random.nextInt(100) == 0) {
                send(reading("sensor fault", 0)).refused(400, "sensor fault");
            }
        }
    }

    /** A day that passes ends every time-out, perhaps under a request. A timed row is safe to send again. */
    private RestResponse send(Map<String, Object> row) {
        Predicate<RestResponse> answered =
                reply -> reply.status() != 503 && !reply.text().contains("Idle timeout");
        try {
            RestResponse reply = node.put("pumps", row);
            if (answered.test(reply)) {
                return reply;
            }
        } catch (UncheckedIOException closed) {
            // It is sent again below.
        }
        return eventually().ignoreException(UncheckedIOException.class).until(() -> node.put("pumps", row), answered);
    }

    private Map<String, Object> reading(Object time, int pump) {
        return Map.of(
                "timestamp",
                time,
                "pump",
                "P" + pump,
                "flow",
                800 + random.nextInt(400),
                "temp",
                random.nextInt(900) / 10.0);
    }

    /** The table has its last 30 days, and the view has every reading of its own period exactly once. */
    private void checkAnswers(int day) {
        long kept = (long) Math.min(day + 1, KEPT_DAYS) * ROWS_PER_DAY;
        eventually().untilAsserted(() -> {
            long rows = node.count("pumps");
            assertTrue(rows <= kept && rows > kept - ROWS_PER_DAY, rows + " rows on day " + day);
        });
        int days = Math.min(day + 1, VIEW_DAYS - 1);
        Instant since = Instant.ofEpochSecond(originSeconds + (day - days) * DAY_SECONDS);
        assertEquals(
                (long) days * ROWS_PER_DAY,
                node.value("select sum(n) from hourly where hour >= '" + since + "'")
                        .asLong());
        eventually().until(() -> node.value("select sum(n) from hourly").asLong() <= (long) VIEW_DAYS * ROWS_PER_DAY);
    }

    /** What a dashboard asks. */
    private void runQueries() {
        node.query("select pump, avg(flow), max(temp) from pumps group by pump").ok();
        node.query("select time_bucket('1 day', hour) as day, avg(flow) from hourly group by 1")
                .ok();
        node.get("get tsd summary").ok();
    }
}
