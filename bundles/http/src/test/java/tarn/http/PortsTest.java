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

class PortsTest {
    private Rig rig;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        rig = new Rig(root);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    @Test
    void aMoveIsAnsweredOnTheOldPortAndLastsUntilTheFlagsChange() throws IOException {
        int old = rig.node.rest().orElseThrow().port();
        int moved = Rig.freePort();
        rig.script = request -> rig.run(request.line());
        String move = "command: run rest server where external_ip = 127.0.0.1 and external_port = " + moved;
        assertEquals(200, rig.call("POST /", move).status());
        assertEquals(200, rig.call("POST /", move).status());
        await().untilAsserted(() -> assertThrows(ConnectException.class, () -> new Client(old).close()));
        rig.restart();
        assertEquals(moved, rig.node.rest().orElseThrow().port());

        int flagged = Rig.freePort();
        rig.properties.put("tarn.rest.port", Integer.toString(flagged));
        rig.restart();
        assertEquals(flagged, rig.node.rest().orElseThrow().port());
    }

    @Test
    void aPortThatCannotBeHadLeavesTheOldOneOpen() throws IOException {
        int taken = rig.node.peer().orElseThrow().port();
        TarnException refusal =
                assertThrows(TarnException.class, () -> rig.run("run rest server where internal_port = " + taken));
        assertTrue(refusal.getMessage().contains("127.0.0.1:" + taken), refusal.getMessage());
        rig.call("GET /").ok();
    }

    @Test
    void aNodeWhosePortIsTakenAtStartSaysSo(@TempDir Path root) throws IOException {
        try (Rig second = new Rig(
                root,
                "rest.port",
                Integer.toString(rig.node.rest().orElseThrow().port()))) {
            await().until(() -> !second.fatal.isEmpty());
            assertTrue(second.fatal.get(0).startsWith("Cannot listen on"), second.fatal.get(0));
        }
    }

    @Test
    void aClosedPortOpensAgainByCommand() throws IOException {
        rig.run("exit tcp");
        assertEquals(Optional.empty(), rig.node.peer());
        assertEquals(1, ((Reply.Table) rig.run("get connections")).rows().size());
        rig.run("run tcp server where threads = 4");
        try (Client peer = rig.peer()) {
            peer.send("POST /nothing", new byte[0]).read().refused(404, "REST port");
        }
    }

    @Test
    void aHomeFromBeforeHttpsWasTheDefaultKeepsPlainHttp(@TempDir Path root) throws IOException {
        Files.writeString(new FakeHome(root).directory(WorkDirectory.KEYS).resolve("admin.token"), "old");
        try (Rig old = new Rig(root)) {
            old.restart();
            assertEquals(
                    false,
                    ((Reply.Table) old.run("get connections")).rows().get(1).get(4));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"threads = 1", "ssl = true"})
    void sslServesACertificateThatAClientCanVerifyAndKeepsIt(String option) throws Exception {
        rig.run("run rest server where " + option);
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        byte[] pem = Files.readAllBytes(rig.home.directory(WorkDirectory.PEM).resolve("rest.crt"));
        trusted.setCertificateEntry(
                "node", CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(pem)));
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        rig.restart();

        SSLSocket socket = (SSLSocket) context.getSocketFactory()
                .createSocket(
                        InetAddress.getLoopbackAddress(),
                        rig.node.rest().orElseThrow().port());
        var parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        try (Client client = new Client(socket)) {
            client.send("GET /", new byte[0]).read().ok();
        }
        assertThrows(
                TarnException.class, () -> rig.run("run rest server where node_cr = rest.crt and node_key = rest.crt"));
    }
}
