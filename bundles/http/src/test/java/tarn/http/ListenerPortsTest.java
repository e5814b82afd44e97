package tarn.http;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Reply;
import tarn.api.error.TarnException;
import tarn.api.node.WorkDirectory;
import tarn.kit.testing.FakeHome;

class ListenerPortsTest {
    private HttpFixture http;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        http = new HttpFixture(root);
    }

    @AfterEach
    void stop() {
        http.close();
    }

    @Test
    void aMoveIsAnsweredOnTheOldPortAndLastsUntilTheFlagsChange() throws IOException {
        int old = http.listeners.rest().orElseThrow().port();
        int moved = HttpFixture.freePort();
        http.commandStub = request -> http.run(request.line());
        String move = "command: run rest server where external_ip = 127.0.0.1 and external_port = " + moved;
        assertEquals(200, http.call("POST /", move).status());
        assertEquals(200, http.call("POST /", move).status());
        await().untilAsserted(() -> assertThrows(ConnectException.class, () -> new RawHttpClient(old).close()));
        http.restart();
        assertEquals(moved, http.listeners.rest().orElseThrow().port());

        int flagged = HttpFixture.freePort();
        http.properties.put("tarn.rest.port", Integer.toString(flagged));
        http.restart();
        assertEquals(flagged, http.listeners.rest().orElseThrow().port());
    }

    @Test
    void aMoveToATakenPortLeavesTheOldOneOpen() throws IOException {
        int taken = http.listeners.peer().orElseThrow().port();
        TarnException refusal =
                assertThrows(TarnException.class, () -> http.run("run rest server where internal_port = " + taken));
        assertTrue(refusal.getMessage().contains("127.0.0.1:" + taken), refusal.getMessage());
        http.call("GET /").ok();
    }

    @Test
    void aNodeWhosePortIsTakenAtStartSaysSo(@TempDir Path root) throws IOException {
        try (HttpFixture second = new HttpFixture(
                root,
                "rest.port",
                Integer.toString(http.listeners.rest().orElseThrow().port()))) {
            await().until(() -> !second.fatal.isEmpty());
            assertTrue(second.fatal.get(0).startsWith("Cannot listen on"), second.fatal.get(0));
        }
    }

    @Test
    void aClosedPortOpensAgainByCommand() throws IOException {
        http.run("exit tcp");
        assertEquals(Optional.empty(), http.listeners.peer());
        assertEquals(1, ((Reply.Table) http.run("get connections")).rows().size());
        http.run("run tcp server where threads = 4");
        try (RawHttpClient peer = http.peer()) {
            peer.send("POST /nothing", new byte[0]).read().refused(404, "REST port");
        }
    }

    @Test
    void aHomeFromBeforeHttpsWasTheDefaultKeepsPlainHttp(@TempDir Path root) throws IOException {
        Files.writeString(new FakeHome(root).directory(WorkDirectory.KEYS).resolve("admin.token"), "old");
        try (HttpFixture old = new HttpFixture(root)) {
            old.restart();
            assertEquals(
                    false,
                    ((Reply.Table) old.run("get connections")).rows().get(1).get(4));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"threads = 1", "ssl = true"})
    void sslServesACertificateThatAClientCanVerifyAndKeepsIt(String option) throws Exception {
        http.run("run rest server where " + option);
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        byte[] pem = Files.readAllBytes(http.home.directory(WorkDirectory.PEM).resolve("rest.crt"));
        trusted.setCertificateEntry(
                "node", CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem)));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        http.restart();

        SSLSocket socket = (SSLSocket) context.getSocketFactory()
                .createSocket(
                        InetAddress.getLoopbackAddress(),
                        http.listeners.rest().orElseThrow().port());
        var parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        try (RawHttpClient client = new RawHttpClient(socket)) {
            client.send("GET /", new byte[0]).read().ok();
        }
        assertThrows(
                TarnException.class,
                () -> http.run("run rest server where node_cr = rest.crt and node_key = rest.crt"));
    }
}
