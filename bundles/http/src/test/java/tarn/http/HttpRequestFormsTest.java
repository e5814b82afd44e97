package tarn.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.http.Route;
import tarn.kit.json.Json;

class HttpRequestFormsTest {
    private static HttpFixture http;

    @BeforeAll
    static void start(@TempDir Path root) throws IOException {
        http = new HttpFixture(root);
    }

    @AfterAll
    static void stop() {
        http.close();
    }

    @Test
    void aBareGetAsksForTheStatus() throws IOException {
        RawHttpClient.RawResponse response = http.call("GET /");
        assertEquals("get status", response.ok().path("line").asText());
        assertTrue(response.headers().containsKey("content-length"));
    }

    @Test
    void theCommandHeaderIsUtf8AndOtherCustomHeadersArePassedOn() throws IOException {
        JsonNode seen = http.call(
                        "GET /", "command: sql 温度 \"café\"", "Destination: network", "Authorization: Basic eDp5")
                .ok();
        assertEquals("sql 温度 \"café\"", seen.path("line").asText());
        assertEquals("{\"destination\":\"network\"}", seen.path("headers").toString());
        assertTrue(seen.path("readOnly").asBoolean());
    }

    @Test
    void aHeaderThatIsNotUtf8IsRefusedRatherThanGarbled() throws IOException {
        try (RawHttpClient client = http.rest()) {
            client.write("GET / HTTP/1.1\r\nHost: localhost\r\ncommand: café\r\n\r\n".getBytes(ISO_8859_1));
            client.read().refused(400, "UTF-8");
        }
    }

    @Test
    void aJsonBodyServesAsHeadersOnGetAndPost() throws IOException {
        byte[] body = "{\"Command\": \"get x\", \"subset\": true, \"timeout\": 3}".getBytes(UTF_8);
        for (String method : List.of("GET", "POST")) {
            JsonNode seen = http.call(method + " /", body).ok();
            assertEquals("get x", seen.path("line").asText());
            assertEquals("true", seen.at("/headers/subset").asText());
            assertEquals(method.equals("GET"), seen.path("readOnly").asBoolean());
        }
        http.call("POST /", "[1]".getBytes(UTF_8)).refused(400, "command: data");
        http.call("POST /", "{oops".getBytes(UTF_8)).refused(400, "not JSON");
        http.call("POST /").refused(400, "no command");
    }

    @Test
    void theUrlFormTakesEitherSeparatorAndOnlyReads() throws IOException {
        JsonNode seen = http.call("GET /?User-Agent=AnyLog/1.23?command=get%20a=b?c&destination=network")
                .ok();
        assertEquals("get a=b?c", seen.path("line").asText());
        assertEquals("network", seen.at("/headers/destination").asText());
        assertEquals("READER", seen.path("right").asText());
        http.call("GET /?command=100%").refused(400, "%25");
    }

    @Test
    void aCommandMayFillItsLimitButNotPassIt() throws IOException {
        String longest = "x".repeat(64 << 10);
        assertEquals(
                longest,
                http.call("GET /", "command: " + longest).ok().path("line").asText());
        http.call("GET /", "command: x" + longest).refused(413, "65536");
        http.call("GET /", "command: " + longest.repeat(40)).refused(413, "65536");
        http.call("POST /", Json.toBytes(Map.of("command", longest.repeat(10)))).refused(413, "65536");
    }

    @Test
    void gzipMembersArriveInChunks() throws IOException {
        try (RawHttpClient client = http.rest()) {
            client.send("POST /", new byte[0], "command: data", "Transfer-Encoding: chunked", "Content-Encoding: gzip");
            for (String part : List.of("one ", "two")) {
                byte[] member = gzip(part.getBytes(UTF_8));
                client.write("%x\r\n".formatted(member.length).getBytes(UTF_8))
                        .write(member)
                        .write("\r\n".getBytes(UTF_8));
            }
            assertEquals(
                    "one two",
                    client.write("0\r\n\r\n".getBytes(UTF_8))
                            .read()
                            .ok()
                            .path("body")
                            .asText());
        }
    }

    @Test
    void anEndpointReadsTheParametersOfTheUrl() throws IOException {
        http.serve(
                Route.rest("GET", "/echo", Right.ANY),
                exchange -> exchange.reply(200, Output.JSON, Map.of(), Json.toBytes(exchange.parameters())));
        assertEquals(
                "{\"db\":\"a b&ö\",\"table\":\"t\",\"mode\":\"x=y\"}",
                http.call("GET /echo?DB=a+b%26%C3%B6&rp=&flag&table=t?mode=x=y&table=t&")
                        .text());
        http.call("GET /echo?db=a&db=b").refused(400, "two values");
        http.call("GET /echo?db=%F6").refused(400, "UTF-8");
        http.call("GET /echo?p=100%").refused(400, "%25");
    }

    @Test
    void aParameterInTheUrlOrAFormChoosesBetweenTwoRoutes() throws IOException {
        http.serve(
                Route.rest("POST", "/query", Right.ANY),
                exchange -> exchange.reply(
                        200, Output.TEXT, Map.of(), exchange.body().readAllBytes()));
        http.serve(
                Route.rest("POST", "/query", Right.ANY).withParameter("q"),
                exchange -> exchange.reply(200, Output.JSON, Map.of(), Json.toBytes(exchange.parameters())));
        String form = "Content-Type: application/x-www-form-urlencoded";
        assertEquals("{\"q\":\"a\"}", http.call("POST /query?q=a").text());
        assertEquals(
                "{\"db\":\"d\",\"q\":\"a b\"}",
                http.call("POST /query?db=d", "q=a+b".getBytes(UTF_8), form).text());
        for (String json : List.of("{\"t\": \"5% &q=\"}", "[" + "1,".repeat(40_000) + "1]")) {
            assertEquals(
                    json, http.call("POST /query", json.getBytes(UTF_8), form).text());
        }
    }

    @Test
    void brokenOrUnknownEncodingsAreTheCallersMistake() throws IOException {
        byte[] cut = Arrays.copyOf(gzip(new byte[10_000]), 20);
        http.call("POST /", cut, "command: data", "Content-Encoding: gzip").refused(400, "gzip");
        http.call("POST /", new byte[20], "command: data", "Content-Encoding: gzip")
                .refused(400, "gzip");
        http.call("POST /", new byte[20], "command: data", "Content-Encoding: br")
                .refused(400, "'br'");
    }

    @Test
    void theBodyLimitIsMeasuredAfterGunzip() throws IOException {
        http.call("POST /", gzip(new byte[HttpFixture.BODY_LIMIT + 1]), "command: data", "Content-Encoding: gzip")
                .refused(413, "tarn.limit.body");
    }

    @Test
    void aRefusalReachesAClientThatSendsEverythingFirst() throws IOException {
        try (RawHttpClient client = http.rest()) {
            client.send("POST /", new byte[30 << 20], "command: data").read().refused(413, "limit");
            client.send("GET /", new byte[0]).read().ok();
        }
    }

    @Test
    void continueIsSentOnlyWhenTheBodyIsWanted() throws IOException {
        try (RawHttpClient client = http.rest()) {
            client.send("POST /", new byte[0], "command: data", "Expect: 100-continue", "Content-Length: 2");
            assertEquals(100, client.read().status());
            assertEquals(
                    "ok",
                    client.write("ok".getBytes(UTF_8)).read().ok().path("body").asText());
            client.send("POST /", new byte[0], "command: data", "Expect: 100-continue", "Content-Length: 99999999");
            client.read().refused(413, "limit");
        }
    }

    @Test
    void aRequestWithoutARouteGetsAnExplanation() throws IOException {
        http.call("PUT /", "{}".getBytes(UTF_8)).refused(400, "tarn.ingest.rest");
        http.call("DELETE /").refused(400, "GET or POST");
        http.call("GET /nowhere").refused(404, "/nowhere");
        http.call("GET /", "no colon here").refused(400, "not valid HTTP");
    }

    @Test
    void theMostSpecificRouteWinsAndANamedCommandBeatsItOnTheRoot() throws IOException {
        for (Route route : List.of(
                Route.rest("GET", "/a/*", Right.READER),
                Route.rest("GET", "/a/b", Right.READER),
                Route.rest("GET", "/a/b", Right.READER).when("accept", "html"),
                Route.rest("GET", "/", Right.READER).when("accept", "html"))) {
            http.serve(
                    route,
                    exchange ->
                            exchange.reply(200, Output.JSON, Map.of(), Json.toBytes(route.path() + route.header())));
        }
        assertEquals("/a/*", http.call("GET /a/c").ok().asText());
        assertEquals("/a/b", http.call("GET /a/b").ok().asText());
        assertEquals(
                "/a/baccept", http.call("GET /a/b", "Accept: text/html").ok().asText());
        assertEquals("/accept", http.call("GET /", "Accept: text/html").ok().asText());
        assertEquals(
                "x",
                http.call("GET /?command=x", "Accept: text/html")
                        .ok()
                        .path("line")
                        .asText());
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(plain);
        }
        return packed.toByteArray();
    }
}
