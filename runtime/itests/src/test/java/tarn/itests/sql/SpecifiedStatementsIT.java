package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Each form of statement that AnyLog's SQL documentation shows, on a standalone node. */
class SpecifiedStatementsIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final TarnNode NODE =
            NODES.create("standalone").name("line1").env("TZ", "UTC");

    @BeforeAll
    static void load() {
        NODE.start();
        NODE.put(
                        "old",
                        List.of(
                                Map.of("timestamp", "2025-01-05 23:50:00", "value", 1.5),
                                Map.of("timestamp", "2025-01-05 23:56:00", "value", 2.0),
                                Map.of("timestamp", "2025-01-05 23:56:30", "value", 2.3335)))
                .ok();
        NODE.put("live", Map.of("seen", Instant.now().minusSeconds(600).toString(), "speed", 12345.678))
                .ok();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
        and timezone=utc and extend=(+node_name) "SELECT MAX(timestamp) FROM old" => line1 2025-01-05T23:56:30.000000Z
        "SELECT COUNT(*), COUNT(DISTINCT(value)), SUM(value), RANGE(value)::float(2) FROM old" => 3 3 5.8335 0.83
        "SELECT speed::float(2) FROM live WHERE seen >= NOW() -3d" => 12345.68
        "SELECT speed::float(2)::format(:,) FROM live WHERE seen >= NOW() -3d" => 12,345.68
        "select speed::int::format(':,') from live where seen >= now() -3d" => 12,345
        "SELECT COUNT(*) FROM old WHERE timestamp <= NOW() - 1 hour AND timestamp <= NOW() - 12 hours" => 3
        "SELECT value FROM old WHERE period(hour, 12, '2025-01-06 00:00:00', timestamp) ORDER BY timestamp DESC LIMIT 2;" => 2.3335 2.0
        SELECT value FROM old WHERE period(minute, 1, now(), timestamp) => 2.0 2.3335
        "select max(timestamp), avg(value) from old where period(minute, 1, now(), timestamp)" => 2025-01-05 23:56:30.000000 2.16675
        "SELECT increments(minute, 5, seen), MIN(speed)::float(3), COUNT(*) FROM live WHERE seen >= NOW() - 1 hour;" => 12345.678 1
        "SELECT increments(minute, 5, timestamp), MIN(timestamp)::ljust(19), avg(value)::float(3) from old where timestamp >= '2025-01-01' and timestamp < '2025-09-29'" => 2025-01-05 23:50:00 1.5 2025-01-05 23:56:00 2.167
        "select max(insert_timestamp)::timediff(now())::ljust(3) as time_diff FROM live" => 00:
        "SELECT increments(second, 1, timestamp), min(timestamp)::timezone(local)::datetime('%d-%b-%Y %H:%M') as min_ts, max(value) FROM old ORDER BY min_ts DESC LIMIT 1" => 05-Jan-2025 23:56 2.3335
        """)
    void isAnswered(String rest, String cells) {
        String command = "sql plant format=table and stat=false " + rest;
        for (RestResponse reply : List.of(
                NODE.get(command),
                NODE.get("run client () " + command),
                NODE.post(command, "destination", "network"))) {
            assertEquals(
                    cells,
                    reply.ok()
                            .text()
                            .lines()
                            .skip(3)
                            .collect(Collectors.joining(" "))
                            .replaceAll(" +", " ")
                            .strip());
        }
    }

    @Test
    void aStatementMaySpanLinesInAJsonBody() {
        String command = "sql plant\n  \"SELECT\n    count(*)\n  FROM\n    old;\"";
        RestResponse reply = NODE.request(
                "GET", "/", Map.of("command", command, "AnyLog-Agent", "AnyLog/1.23", "destination", "network"));
        assertEquals(3, reply.ok().json().at("/Query/0/count(*)").asInt());
    }

    @Test
    void keptResultsAndReceiptsAnswerWithOrWithoutADestination() {
        NODE.sql("plant", "drop=false and table=kept", "select timestamp, value from old")
                .ok();
        for (String destination : List.of("", "network", NODE.address())) {
            String options = "format=json:output and stat=false";
            assertEquals(
                    "{\"n\":3}",
                    NODE.sql("system_query", options, "select count(value) as n from kept", "destination", destination)
                            .ok()
                            .text());
            assertEquals(
                    "{\"n\":4}",
                    NODE.sql("almgm", options, "select sum(rows) as n from tsd_info", "destination", destination)
                            .ok()
                            .text());
        }
    }

    @Test
    void aResultIsWrittenOnlyInsideTheDataDirectory() throws IOException {
        String options = "format=json:list and stat=false and dest=file and file=";
        NODE.sql("plant", options + "!prep_dir/out.json", "select count(*) as n from old")
                .ok();
        assertEquals("[{\"n\":3}]", Files.readString(NODE.directory("prep_dir").resolve("out.json")));
        NODE.sql("plant", options + "!prep_dir/../../out.json", "select count(*) from old")
                .refused(403);
    }
}
