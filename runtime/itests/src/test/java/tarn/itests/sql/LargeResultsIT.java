package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.TarnNode;

/** A table far larger than the heap. */
class LargeResultsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final int ROWS = 10_000_000;
    private static final int ROWS_A_REQUEST = 250_000;
    private static final TarnNode NODE = NODES.create("standalone").javaOptions("-Xmx128m");

    @BeforeAll
    static void load() {
        NODE.start().post("run operator where archive_json=false").ok();
        for (int first = 0; first < ROWS; first += ROWS_A_REQUEST) {
            StringBuilder body = new StringBuilder();
            IntStream.range(first, first + ROWS_A_REQUEST)
                    .forEach(n -> body.append("{\"n\":").append(n).append("}\n"));
            NODE.put("big", body.toString()).ok();
        }
    }

    @Test
    void tenMillionRowsStreamOut() throws IOException {
        URLConnection request = NODE.uri("/").toURL().openConnection();
        request.setRequestProperty(
                "command", "sql plant format=json:output and stat=false select n, insert_timestamp from big");
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(request.getInputStream(), StandardCharsets.UTF_8))) {
            var numbers = lines.lines()
                    .mapToLong(line -> Long.parseLong(line, "{\"n\":".length(), line.indexOf(','), 10))
                    .summaryStatistics();
            assertEquals(ROWS, numbers.getCount());
            assertEquals((long) ROWS * (ROWS - 1) / 2, numbers.getSum());
        }
    }

    @Test
    void aCancelledQueryStopsOnThePeerThatRunsIt() {
        String minutesOfWork = IntStream.range(0, 20)
                .mapToObj("n || '%d' like '%%1%%x'"::formatted)
                .collect(Collectors.joining(" or "));
        NODE.sql(
                        "plant",
                        "max_time=1",
                        "select count(*) from big where " + minutesOfWork,
                        "destination",
                        NODE.address())
                .refused(400, "max_time");
        NodeRestClient.eventually()
                .until(() -> NODE.request("GET", "/metrics", "")
                        .ok()
                        .text()
                        .matches("(?s).*\ntarn_query_scans_running 0(\\.0)?\n.*"));
    }

    @Test
    void maxTimeStopsAScan() {
        NODE.sql("plant", "max_time=0.01", "select count(*) from big where n || 'x' like '%12%34%'")
                .refused(400, "max_time");
    }
}
