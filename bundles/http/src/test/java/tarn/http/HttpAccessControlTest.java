package tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.TarnException;
import tarn.api.http.Route;
import tarn.api.net.Address;
import tarn.api.node.WorkDirectory;
import tarn.kit.io.ContentHash;

class HttpAccessControlTest {
    private HttpFixture http;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        http = new HttpFixture(root);
        http.serve(Route.peer("/who", Right.READER));
    }

    @AfterEach
    void stop() {
        http.close();
    }

    @Test
    void aBrowserMayCallOnlyFromTheNodesOwnPages() throws IOException {
        String own = "Origin: http://" + http.listeners.rest().orElseThrow();
        http.call("POST /", "command: x", own, "Sec-Fetch-Site: same-origin").ok();
        http.call("POST /", "command: x", "Origin: https://elsewhere.example").refused(403, "Origin");
        http.call("POST /", "command: x", "Origin: null").refused(403, "Origin");
        http.call("POST /", "command: x", "Origin: http://127.0.0.1:1").refused(403, "Origin");
        http.call("GET /?command=x", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate")
                .refused(403, "site");
        http.call("GET /", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate")
                .ok();
    }

    @Test
    void aForeignHostNeedsCredentials() throws IOException {
        http.call("GET /", "Host: 127.0.0.1.elsewhere.example").refused(403, "Host");
        http.call("GET /", "Host: localhost:8080").ok();
        http.call("GET /", "Host: elsewhere.example", admin()).ok();
    }

    @Test
    void loopbackWritesAndTheTokenAdministers() throws IOException {
        http.serve(Route.rest("GET", "/secret", Right.ADMIN));
        assertEquals("WRITER", http.call("GET /").ok().path("right").asText());
        http.call("GET /secret").refused(403, "admin");
        http.call("GET /secret", admin()).ok();
        http.call("GET /", "Authorization: Bearer wrong").refused(401, "token");
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(tokenFile())));
    }

    @Test
    void onceAUserExistsEveryCallerAuthenticates() throws IOException {
        http.run("id add user where name = zoë and password = \"p:a ss\" and type = reader");
        http.restart();
        assertTrue(http.call("GET /").refused(401, "authenticate").headers().containsKey("www-authenticate"));
        assertEquals(
                "READER",
                http.call("GET /", basic("zoë:p:a ss")).ok().path("right").asText());
        http.call("GET /", basic("zoë:other")).refused(401, "wrong");
        http.call("GET /", "Authorization: Basic !!").refused(401, "wrong");
        String bearer = "Authorization: Bearer " + ((Reply.Text) http.run("id create token where name = zoë")).text();
        assertEquals("zoë", http.call("GET /", bearer).ok().path("caller").asText());

        http.run("id add user where name = zoë and password = new and type = writer");
        http.call("GET /", basic("zoë:p:a ss")).refused(401, "wrong");
        http.call("GET /", bearer).refused(401, "token");
        assertEquals(List.of(List.of("zoë", "writer", "*")), ((Reply.Table) http.run("get users")).rows());
        http.run("id remove user where name = zoë");
        http.call("GET /").ok();
    }

    @Test
    void credentialsAreTakenAsInfluxDbsClientsSendThem() throws IOException {
        http.serve(Route.rest("POST", "/write", Right.SENDER));
        for (String madeUp : List.of("Token none", "Token", "Bearer none")) {
            http.call("POST /write", "Authorization: " + madeUp).ok();
        }
        http.run("id add user where name = zoë and password = \"p:ä&\"");
        String token = ((Reply.Text) http.run("id create token where name = zoë")).text();
        for (String header :
                List.of("Authorization: Token " + token, "Authorization: Token zoë:p:ä&", basic("any:" + token))) {
            assertEquals(
                    "zoë", http.call("POST /write", header).ok().path("name").asText());
        }
        http.call("POST /write?u=zo%C3%AB&p=p:%C3%A4%26").ok();
        http.call("POST /write?p=" + token).ok();
        http.call("GET /?p=" + token).refused(401, "authenticate");
        http.call("POST /write", "Authorization: Token none").refused(401, "token");
        String refusal = http.call("POST /write?u=zo%C3%AB&p=hunter2")
                .refused(401, "wrong")
                .text();
        assertTrue(refusal.contains("\"code\":\"unauthorized\"") && refusal.contains("\"error\":"), refusal);
        assertFalse(refusal.contains("hunter2"), refusal);
    }

    @Test
    void aConfinedSenderGainsNothingByAUrlOrAnUndeclaredRoute() throws IOException {
        http.run("id add user where name = s and password = p and type = sender and dbms = (Plant, b)");
        http.restart();
        http.serve(Route.rest("GET", "/any", Right.SENDER));
        http.serve(Route.rest("GET", "/own", Right.SENDER).confining());
        assertEquals(
                2, http.call("GET /own", basic("s:p")).ok().path("databases").size());
        http.call("GET /any", basic("s:p")).refused(403, "dbms = (b, plant)");
        assertEquals(
                "ANY",
                http.call("GET /?command=x", basic("s:p")).ok().path("right").asText());
        for (String rest : List.of("type = admin and dbms = a", "dbms = ()", "dbms = (a, almgm)", "dbms = *")) {
            assertThrows(
                    TarnException.class,
                    () -> http.run("id add user where name = t and password = p and " + rest),
                    rest);
        }
    }

    @Test
    void aUserThatAnOlderReleaseStoredStaysAWriter() {
        http.settings.put("user", "old", Map.of("right", "WRITER", "password", "1:210000:00:"));
        http.restart();
        http.run("id add user where name = new and password = p");
        assertEquals(
                List.of(List.of("old", "writer", "*"), List.of("new", "user", "*")),
                ((Reply.Table) http.run("get users")).rows());
    }

    @Test
    void aChangeThroughARouteIsAuditedUnlessItIsANodesOwn() throws IOException {
        http.serve(Route.peer("/change", Right.WRITER));
        try (RawHttpClient peer = http.peer()) {
            for (String caller : List.of("ann", "node")) {
                peer.send("POST /change", new byte[0], "Tarn-Right: WRITER", "Tarn-Caller: " + caller)
                        .read()
                        .ok();
            }
            peer.send("POST /who", new byte[0]).read().ok();
        }
        assertEquals(List.of("ann POST /change"), http.audited);
    }

    @Test
    void aMistypedCommandDoesNotRepeatThePassword() {
        for (String rest : List.of("password = a and hunter2", "password = a hunter2=b", "password = !hunter2")) {
            TarnException refusal =
                    assertThrows(TarnException.class, () -> http.run("id add user where name = a and " + rest));
            assertFalse(refusal.getMessage().contains("hunter2"), refusal.getMessage());
        }
    }

    @Test
    void aPeerWithoutTheKeyIsNeverAnAdmin() throws IOException {
        assertEquals("WRITER", asPeer("ann", "").ok().path("right").asText());
    }

    @Test
    void withUsersThePeerPortServesOnlyNodesActingForSomeone(@TempDir Path root) throws IOException {
        http.run("id add user where name = ann and password = secret");
        Address here = http.listeners.peer().orElseThrow();
        try (HttpFixture other = new HttpFixture(root)) {
            asPeer("ann", "").refused(403, "--network-key");
            asPeer("ann", other.listeners.proofFor(new Address(here.host(), here.port() + 1)))
                    .refused(403, "--network-key");
            asPeer("ann", other.listeners.proofFor(here)).ok();
            asPeer(other.call("GET /").ok().path("caller").asText(), other.listeners.proofFor(here))
                    .refused(403, "did not authenticate");
        }
        Path forged = Files.writeString(http.home.directory(WorkDirectory.PREP).resolve("peer.token"), "known");
        asPeer("ann", ContentHash.of(here.port() + " known") + " " + forged).refused(403, "--network-key");
    }

    private RawHttpClient.RawResponse asPeer(String caller, String proof) throws IOException {
        try (RawHttpClient peer = http.peer()) {
            return peer.send(
                            "POST /who",
                            new byte[0],
                            "Tarn-Right: ADMIN",
                            "Tarn-Caller: " + URLEncoder.encode(caller, UTF_8),
                            "Tarn-Proof: " + URLEncoder.encode(proof, UTF_8))
                    .read();
        }
    }

    private Path tokenFile() {
        return http.home.directory(WorkDirectory.KEYS).resolve("admin.token");
    }

    private String admin() throws IOException {
        return "Authorization: Bearer " + Files.readString(tokenFile()).strip();
    }

    private static String basic(String credentials) {
        return "Authorization: Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));
    }
}
