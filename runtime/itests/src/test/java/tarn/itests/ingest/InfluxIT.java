package tarn.itests.ingest;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import com.influxdb.client.InfluxDBClient;
import com.influxdb.client.InfluxDBClientFactory;
import com.influxdb.client.domain.WritePrecision;
import com.influxdb.client.write.Point;
import com.influxdb.exceptions.BadRequestException;
import com.influxdb.exceptions.ForbiddenException;
import com.influxdb.exceptions.UnauthorizedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.ProcessResult;
import tarn.itests.harness.RequiredPrograms;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** InfluxData's own clients, and requests as Telegraf makes them, against a node that has users. */
class InfluxIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final String PASSWORD = "made-up-password";
    private static final String TEN = "\"2026-03-01 10:00:00.000000\"";

    private static TarnNode node;
    private static String[] admin;
    private static String token;
    private static Path watchDirectory;
    private static Path errorDirectory;

    @BeforeAll
    static void start() {
        node = NODES.standalone();
        admin = node.asAdmin();
        watchDirectory = node.directory("watch_dir");
        errorDirectory = node.directory("err_dir");
        node.post("id add user where name = line1 and password = " + PASSWORD + " and dbms = (plant, depot)", admin)
                .ok();
        token = node.post("id create token where name = line1", admin)
                .ok()
                .text()
                .strip();
    }

    @Test
    void theJavaClientWritesPointsOfEveryType() {
        try (InfluxDBClient client = client(token).enableGzip()) {
            assertTrue(client.ping());
            client.getWriteApiBlocking()
                    .writePoint(Point.measurement("oil pump")
                            .addTag("site", "a=b, \\\\c")
                            .addTag("unit", "007")
                            .addField("flow", 1.5)
                            .addField("runs", Long.MAX_VALUE)
                            .addField("running", true)
                            .addField("note", "\"a\"\n\\")
                            .addField("unit", 2)
                            .time(Instant.parse("2026-03-01T10:00:00Z"), WritePrecision.MS));
        }
        assertEquals(
                "[[" + TEN + ", \"a=b, \\\\\\\\c\", \"007\", 1.5, 9223372036854775807, true, \"\\\"a\\\"\\n\\\\\", 2]]",
                rows("select timestamp, site, unit, flow, runs, running, note, unit_field from oil_pump"));
    }

    @Test
    void aPointsTimeGoesToTheTimeColumnThatTheTableHas() {
        node.put("plugs", "{\"Time\": \"2026-03-01T09:00:00Z\", \"v\": 1}", admin)
                .ok();
        written("/write?db=plant&precision=s", "plugs v=2i 1772359200");
        written("/write?db=plant&precision=s", "plugs v=2i 1772359200");

        assertEquals("[[2, 2, " + TEN + "]]", rows("select count(*), last(v), max(time) from plugs"));
    }

    @Test
    void theJavaClientUnderstandsRefusals() {
        try (InfluxDBClient client = client(token);
                InfluxDBClient stranger = client("unknown")) {
            BadRequestException partial = assertThrows(
                    BadRequestException.class,
                    () -> client.getWriteApiBlocking().writeRecord(WritePrecision.S, "part v=1\npart v=\npart v=2"));
            assertTrue(
                    partial.getMessage().contains("partial write: 2 stored, 1 rejected. line 2"), partial.getMessage());
            assertThrows(
                    ForbiddenException.class,
                    () -> client.getWriteApiBlocking().writeRecord("other", "any", WritePrecision.S, "part v=1"));
            assertThrows(
                    UnauthorizedException.class,
                    () -> stranger.getWriteApiBlocking().writeRecord(WritePrecision.S, "part v=1"));
        }
        assertEquals("[[1.0], [2.0]]", rows("select v from part where timestamp > '2026-01-01' order by v"));
    }

    @Test
    void theInfluxShellInsertsAndImports(@TempDir Path home) throws IOException {
        String typed = influx(home, "-execute", "create database plant\nuse plant.autogen\ninsert shell v=1")
                .ok()
                .output();
        assertFalse(typed.contains("ERR"), typed);
        Path export = Files.writeString(home.resolve("export"), """
                # DDL
                CREATE DATABASE plant WITH NAME autogen
                # DML
                # CONTEXT-DATABASE:plant
                # CONTEXT-RETENTION-POLICY:autogen
                shell v=2 1772359200
                """);
        influx(home, "-import", "-path", export.toString(), "-precision", "s").ok();
        assertEquals("[[2, " + TEN + "]]", rows("select count(*), min(timestamp) from shell"));
        assertTrue(influx(home, "-execute", "select * from shell").output().contains("send SQL"));
    }

    @Test
    void aBatchIsKeptWhileItsDatabaseIsAwayAndStoredOnce() {
        String form = "application/x-www-form-urlencoded";
        assertEquals(
                "{\"results\":[{\"statement_id\":0}]}",
                post("/query", "q=CREATE+DATABASE+%22depot%22", "Content-Type", form)
                        .ok()
                        .text());
        node.post("disconnect dbms depot", admin).ok();
        String batch = "cpu idle=97.5 1772359200000000000\nmem free=3i 1772359200000000000\n";
        assertEquals("1", post("/write?db=depot", batch).refused(503).header("Retry-After"));
        node.post("connect dbms depot where type = sqlite", admin).ok();
        assertEquals("2", written("/write?db=depot", batch).header("Tarn-Rows"));
        assertEquals("true", written("/write?db=depot", batch).header("Tarn-Duplicate"));
    }

    @Test
    void eachParameterIsHonouredOrRefused() {
        String point = "given v=1 1772359200\n";
        post("/write?db=plant&precision=s&rp=week", point).refused(400, "retention policy");
        post("/api/v2/write?bucket=plant/week&precision=s", point).refused(400, "retention policy");
        post("/write?db=plant&precison=s", point).refused(400, "precision");
        post("/write?db=plant", point).refused(400, "precision=s");
        post("/api/v3/write_lp?db=plant&accept_partial=false", point + "given v=")
                .refused(400, "nothing was stored");
        written("/write?db=plant", "\n");
        written("/api/v2/write?bucket=plant/autogen&org=any&precision=s", point);
        assertEquals(
                "v_text=1",
                written("/api/v3/write_lp?db=plant&no_sync=true", "given v=nan 1772359200000")
                        .header("Tarn-Kept-As-Text"));
        assertEquals("[[" + TEN + ", 2]]", rows("select timestamp, count(*) from given group by timestamp"));
    }

    @Test
    void aMendedLineLoadsFromTheErrorDirectoryWithItsPrecision() throws IOException {
        post("/write?db=plant&precision=m", "other v=1 1\nmended v=oops 29539320")
                .refused(400, "partial write");
        try (Stream<Path> files = Files.list(errorDirectory)) {
            Path kept = files.filter(file -> file.toString().matches(".*precision=m\\..*\\.lp"))
                    .findFirst()
                    .orElseThrow();
            Files.writeString(kept, Files.readString(kept).replace("oops", "2"));
            Files.move(kept, watchDirectory.resolve(kept.getFileName()));
        }
        eventually()
                .until(() ->
                        node.query("select timestamp from mended", admin).text().contains(TEN));
    }

    @Test
    void aPasswordInTheUrlReachesNoLog() throws IOException {
        String login = "u=line1&p=" + PASSWORD;
        assertEquals(
                204,
                node.request("POST", "/write?db=plant&" + login, "login v=1").status());
        node.request("POST", "/write?db=plant&" + login, "broken").refused(400);
        node.request("POST", "/write?db=other&" + login, "login v=1").refused(403);
        String head = "POST /write?db=plant&" + login;
        String replies = node.raw(head + "% HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
                + node.raw(head + " HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n")
                + node.raw(head + " HTTP/1.1\r\nHost: a b\r\n\r\n");
        for (String text : List.of(
                replies,
                node.log(),
                node.output(),
                node.get("get error log", admin).text(),
                node.get("get audit log", admin).text())) {
            assertFalse(text.contains(PASSWORD), text);
        }
    }

    private static InfluxDBClient client(String withToken) {
        return InfluxDBClientFactory.create(node.uri("").toString(), withToken.toCharArray(), "any", "plant");
    }

    /** The shell would otherwise call localhost:8086, by way of any proxy that the environment names. */
    private static ProcessResult influx(Path home, String... arguments) {
        List<String> command = new ArrayList<>(List.of(RequiredPrograms.require("influx"), "-host", "127.0.0.1"));
        command.addAll(
                List.of("-port", Integer.toString(node.restPort()), "-username", "line1", "-password", PASSWORD));
        command.addAll(List.of(arguments));
        ProcessBuilder shell = new ProcessBuilder(command);
        shell.environment().clear();
        shell.environment().put("HOME", home.toString());
        return ProcessResult.run(shell);
    }

    private static RestResponse post(String path, String body, String... headers) {
        return node.request(
                "POST",
                path,
                body,
                Stream.concat(Stream.of("Authorization", "Token " + token), Stream.of(headers))
                        .toArray(String[]::new));
    }

    private static RestResponse written(String path, String body) {
        RestResponse reply = post(path, body);
        assertEquals(204, reply.status(), reply.text());
        return reply;
    }

    private static String rows(String select) {
        return node.rows(select, admin).toString();
    }
}
