package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RequestLoop;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/**
 * Queries that outgrow the memory of a site and of a query node. {@code -Drows=20000000} runs them at full size, under
 * the usual small heap. The site's disk then takes up to 11 GB of memory.
 */
class SpillingIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final long ROWS = Long.getLong("rows", 200_000);
    private static final int ROWS_A_REQUEST = 100_000;
    private static final int DEVICES = 100;
    private static final int LONG_TEXTS = 8_000;
    private static final int LONG_TEXT_LENGTH = 4_000;
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final String HEAP = ROWS > 1_000_000 ? "-Xmx128m" : "-Xmx80m";

    /** Sorts billions of rows before it sends the first. */
    private static final String ENDLESS_SORT =
            "select a.id, b.v from readings a join readings b on a.device = b.device order by a.v + b.v";

    private static final TarnNode MASTER = NODES.create("master");
    private static final TarnNode SITE =
            NODES.create("standalone").master(MASTER).javaOptions(HEAP).smallDisk(1_024 + (int) (ROWS / 2_000));
    private static final TarnNode QUERY = NODES.create("query").master(MASTER).javaOptions(HEAP);

    /** A reading a second. The values are the ids in another order. */
    @BeforeAll
    static void load() {
        NodeExtension.startAll(MASTER, SITE, QUERY);
        SITE.post("run operator where archive_json=false").ok();
        for (long first = 0; first < ROWS; first += ROWS_A_REQUEST) {
            StringBuilder csv = new StringBuilder("timestamp,device,id,v,note\n");
            for (long id = first; id < first + ROWS_A_REQUEST; id++) {
                csv.append(START.getEpochSecond() + id).append(",d").append(id % DEVICES);
                csv.append(',').append(id).append(',').append(id * 7_919 % ROWS);
                csv.append(",a note on reading ").append(id).append('\n');
            }
            SITE.put("readings", csv.toString(), "type", "csv").ok();
        }
        for (int first = 0; first < LONG_TEXTS; first += 1_000) {
            StringBuilder csv = new StringBuilder("id,note\n");
            for (int id = first; id < first + 1_000; id++) {
                csv.append(id).append(',').append("n%07d".formatted(id).repeat(LONG_TEXT_LENGTH / 8));
                csv.append('\n');
            }
            SITE.put("reports", csv.toString(), "type", "csv").ok();
        }
        eventually().until(() -> QUERY.query("select count(*) from reports").status() == 200);
    }

    @AfterEach
    void nothingIsLeft() {
        for (TarnNode node : List.of(SITE, QUERY)) {
            for (String gauge : List.of("memory_bytes", "spill_bytes", "scans_running", "waiting")) {
                eventually().alias(gauge + " of " + node).until(() -> gauge(node, gauge) == 0);
            }
            assertFalse(node.log().contains("OutOfMemoryError"), node.log());
        }
    }

    static Stream<Arguments> largeQueries() {
        long characters = (long) LONG_TEXTS * LONG_TEXT_LENGTH;
        return Stream.of(
                Arguments.of("select sum(a.id) from readings a join readings b on a.note = b.note", sumBelow(ROWS)),
                Arguments.of(
                        "select sum(a.id - b.id) from readings a join readings b on a.timestamp = b.timestamp + interval '1 second'",
                        ROWS - 1),
                Arguments.of(
                        "select count(*) from (select timestamp, v from readings except select timestamp, v from readings where id > 9) e",
                        10),
                Arguments.of("select sum(a.v - b.v) from readings a asof join readings b on a.v > b.v", ROWS - 1),
                Arguments.of("select sum(x) from (select note, max(v) x from readings group by 1) g", sumBelow(ROWS)),
                Arguments.of("select count(*) from (select distinct device, v from readings) d", ROWS),
                Arguments.of(
                        "select sum(x) from (select v - lag(v) over (order by v, note) x from readings) w", ROWS - 1),
                Arguments.of(
                        "select sum(x) from (select rank() over (partition by device order by note) x from readings) w",
                        DEVICES * sumBelow(ROWS / DEVICES + 1)),
                Arguments.of("select 2 * median(v) from readings", ROWS - 1),
                Arguments.of(
                        "select count(x) from (select time_bucket_gapfill('50 seconds', timestamp), device,"
                                + " locf(max(v)) x from readings where timestamp >= '%s' and timestamp < '%s'"
                                        .formatted(START, START.plusSeconds(ROWS))
                                + " group by 1, 2) g",
                        2 * ROWS - DEVICES / 2),
                Arguments.of(
                        "select sum(x) from (select time_bucket('200 seconds', timestamp), device, duration(v >= 0) x"
                                + " from readings group by 1, 2) h",
                        (ROWS - DEVICES) * DEVICES),
                Arguments.of(
                        "select sum(length(a) + length(b)) from (select min(note) a, max(note) b from reports group by"
                                + " id) g",
                        2 * characters),
                Arguments.of(
                        "select sum(length(x)) from (select string_agg(note, '') x from reports group by id % 100) g",
                        characters));
    }

    @ParameterizedTest
    @MethodSource
    void largeQueries(String select, long expected) {
        assertEquals(expected, QUERY.value(select).asLong());
    }

    @Test
    void eightReadersGetWholeAnswersWhileSmallRequestsGoOn() throws Exception {
        ExecutorService threads = Executors.newCachedThreadPool();
        RequestLoop small = new RequestLoop(
                1,
                n -> n % 2 == 0 ? SITE.put("small", "{\"n\":" + n + "}") : QUERY.query("select max(v) from readings"));
        try (small) {
            HttpURLConnection stalled = beginSortedRead(QUERY);
            List<Future<Long>> readers = new ArrayList<>();
            for (TarnNode node : List.of(SITE, SITE, SITE, SITE, QUERY, QUERY, QUERY)) {
                readers.add(threads.submit(() -> countSortedRows(beginSortedRead(node))));
            }
            for (Future<Long> reader : readers) {
                assertEquals(ROWS, reader.get());
            }
            assertEquals(ROWS, countSortedRows(stalled));
        } finally {
            threads.shutdownNow();
        }
        assertEquals(List.of(), small.failures());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aQueryStopsWhenItsClientLeavesBeforeTheFirstByte(boolean throughQueryNode) throws IOException {
        beginEndlessSort(throughQueryNode ? QUERY : SITE).close();
    }

    @Test
    void aQueryThatTimesOutOrFailsGivesBackItsDiskSpace() {
        SITE.sql("plant", "max_time=0.5", ENDLESS_SORT).refused(400, "max_time");
        SITE.query("select sum(x) from (select max(v) + 4000000000000000000 x from readings group by note) g")
                .refused(400, "overflow");
    }

    @Test
    void aFullDiskFailsTheQueryAndHarmsNoRows() {
        SITE.disk().fill();
        RestResponse reply = SITE.query(ENDLESS_SORT);
        SITE.disk().free();
        reply.refused(507, "disk", "temporary data");
        assertEquals(
                sumBelow(ROWS),
                SITE.value("select sum(v) from readings where note <> ''").asLong());
    }

    @Test
    void aKilledNodeLeavesNoSpillFiles() throws IOException {
        Socket client = beginEndlessSort(QUERY);
        try (client;
                Stream<Path> files = Files.walk(QUERY.kill().home())) {
            assertEquals(
                    List.of(),
                    files.filter(file -> file.getFileName().toString().startsWith("spill"))
                            .toList());
        } finally {
            QUERY.start();
        }
    }

    /** Returns once the node has spilled. */
    private static Socket beginEndlessSort(TarnNode node) throws IOException {
        Socket client = new Socket(InetAddress.getLoopbackAddress(), node.restPort());
        String request = "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\ndestination: network\r\ncommand: sql plant %s\r\n\r\n";
        client.getOutputStream().write(request.formatted(ENDLESS_SORT).getBytes(StandardCharsets.UTF_8));
        eventually().until(() -> gauge(node, "spill_bytes") > 0);
        assertEquals(0, client.getInputStream().available());
        return client;
    }

    /** Returns once the reply has begun. */
    private static HttpURLConnection beginSortedRead(TarnNode node) throws IOException {
        HttpURLConnection request = (HttpURLConnection) node.uri("/").toURL().openConnection();
        request.setRequestProperty(
                "command", "sql plant format=csv select v, timestamp, note from readings order by v");
        request.setRequestProperty("destination", "network");
        assertEquals(200, request.getResponseCode());
        return request;
    }

    private static long countSortedRows(HttpURLConnection reply) throws IOException {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(reply.getInputStream(), StandardCharsets.UTF_8))) {
            assertEquals("v,timestamp,note", lines.readLine());
            long rows = 0;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                assertTrue(line.startsWith(rows++ + ","), line);
            }
            return rows;
        }
    }

    private static double gauge(TarnNode node, String name) {
        String prefix = "tarn_query_" + name + " ";
        return node.request("GET", "/metrics", "")
                .ok()
                .text()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .mapToDouble(line -> Double.parseDouble(line.substring(prefix.length())))
                .findFirst()
                .orElseThrow();
    }

    private static long sumBelow(long end) {
        return end * (end - 1) / 2;
    }
}
