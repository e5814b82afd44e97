package tarn.itests.web;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.BundleJar;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.RequiredPrograms;
import tarn.itests.harness.TarnNode;

class MetricsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final String PUTS = "tarn_request_duration_seconds_count{kind=\"put\"}";

    private static TarnNode node;

    @BeforeAll
    static void load() throws IOException {
        node = NODES.standalone();
        String rows = "[{\"v\": 1}, {\"v\": 2}, {\"timestamp\": \"never\"}]";
        node.raw(
                "PUT / HTTP/1.1\r\nHost: localhost\r\ndbms: plant\r\ntable: 温度\r\nConnection: close\r\nContent-Length: "
                        + rows.length() + "\r\n\r\n" + rows);
        node.put("broken", "{").refused(400);
        node.sql("plant", "", "select * from missing").refused(400);
        // A request is counted after its reply has left.
        eventually().until(() -> scrape().contains(PUTS + " 2\n") && scrape().contains("kind=\"sql\""));
    }

    @Test
    void promtoolAcceptsTheReply(@TempDir Path directory) throws IOException {
        Path scraped = Files.writeString(directory.resolve("metrics"), scrape());
        ProcessResult check =
                ProcessResult.run(new ProcessBuilder(RequiredPrograms.require("promtool"), "check", "metrics")
                        .redirectInput(scraped.toFile()));
        assertEquals("", check.ok().output());
    }

    @Test
    void rowsRequestsAndQueriesAreCounted() {
        assertEquals(2, value("tarn_rows_loaded_total{dbms=\"plant\",table=\"温度\"}"));
        assertEquals(1, value("tarn_refused_rows_total"));
        assertEquals(1, value("tarn_requests_total{kind=\"put\",status=\"400\"}"));
        assertEquals(2, value("tarn_request_duration_seconds_bucket{kind=\"put\",le=\"+Inf\"}"));
        assertEquals(1, value("tarn_query_duration_seconds_count"));
        assertTrue(value("tarn_request_duration_seconds_sum{kind=\"put\"}") > 0);
    }

    @Test
    void theDiskAndTheJvmAreMeasured() {
        double free = value("tarn_disk_free_bytes{directory=\"dbms_dir\"}");
        assertTrue(free > 0 && free <= value("tarn_disk_size_bytes{directory=\"dbms_dir\"}"));
        assertTrue(value("jvm_memory_used_bytes{area=\"heap\"}") > 0);
    }

    @Test
    void countsOutliveAnUpdateOfTheBundle() {
        node.post("bundle update " + BundleJar.packagedFile("tarn.metrics"), node.asAdmin())
                .ok();
        assertEquals(2, value(PUTS));
    }

    private static String scrape() {
        return node.request("GET", "/metrics", "").ok().text();
    }

    private static double value(String series) {
        return scrape().lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No " + series + " in:\n" + scrape()));
    }
}
