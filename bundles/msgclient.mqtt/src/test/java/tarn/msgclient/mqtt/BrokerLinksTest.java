package tarn.msgclient.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.load.Brokers;
import tarn.api.load.Inbox;
import tarn.api.load.Subscription;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSwitchboard;

class BrokerLinksTest {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Path directory;
    private final Home home;
    private final List<String> stored = new CopyOnWriteArrayList<>();
    private final AtomicInteger attempts = new AtomicInteger();
    private final AtomicInteger commits = new AtomicInteger();
    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private volatile List<Subscription> saved = List.of();
    private volatile boolean stalled;
    private BrokerLinks links;

    BrokerLinksTest(@TempDir Path directory) {
        this.directory = directory;
        this.home = new FakeHome(directory);
        this.links = activate();
    }

    @AfterEach
    void stop() throws Exception {
        links.deactivate();
        for (AutoCloseable server : started) {
            server.close();
        }
        soon().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("tarn-mqtt")));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void wildcardsMatchAtEachQos(int qos) throws IOException {
        Mosquitto broker = broker("");
        assertTrue(subscribe(open(broker.port), "plant/+/level/#", qos).subscribed());
        broker.publish("plant/north/flow", qos, false, List.of("other"));
        broker.publish("plant/north/level/1", qos, false, List.of("a", "b"));
        awaitStored(List.of("a", "b"));
    }

    @ParameterizedTest
    @CsvSource({"1, true", "2, true", "1, false"})
    void whatWasNotStoredComesAgainAndNothingElseDoes(int qos, boolean version5) throws IOException {
        Mosquitto broker = broker("");
        broker.publish("t", qos, true, List.of("retained"));
        subscribe(open(version5 ? broker.port : olderBroker(broker)), "t", qos);
        awaitStored(List.of("retained"));
        stalled = true;
        broker.publish("t", qos, false, List.of("stalled"));
        soon().until(() -> attempts.get() > 1);
        links.deactivate();
        List<String> whileDown =
                IntStream.range(0, 200).mapToObj(Integer::toString).toList();
        broker.publish("t", qos, false, whileDown);
        stalled = false;
        links = activate();
        soon().until(() -> stored.size() >= 202);
        links.deactivate();
        links = activate();
        broker.publish("t", qos, false, List.of("last"));
        awaitStored(Stream.of(List.of("retained", "stalled"), whileDown, List.of("last"))
                .flatMap(List::stream)
                .toList());
    }

    @Test
    void messagesThatArriveDuringACommitShareTheNext() throws IOException {
        Mosquitto broker = broker("");
        subscribe(open(broker.port), "t", 1);
        stalled = true;
        List<String> sent = IntStream.range(0, 300).mapToObj(Integer::toString).toList();
        broker.publish("t", 1, false, sent);
        stalled = false;
        awaitStored(sent);
        assertTrue(commits.get() < 15, commits + " commits");
    }

    @Test
    void aLongBacklogArrivesOnceEvenAcrossAnUpdate() throws IOException {
        Mosquitto broker = broker("");
        subscribe(open(broker.port), "t", 1);
        links.deactivate();
        List<String> sent =
                IntStream.range(0, 15_000).mapToObj(Integer::toString).toList();
        broker.publish("t", 1, false, sent);
        links = activate();
        soon().until(() -> !stored.isEmpty());
        links.deactivate();
        links = activate();
        broker.publish("t", 1, false, List.of("last"));
        soon().until(() -> stored.contains("last"));
        assertEquals(sent.size() + 1, stored.size());
        assertTrue(stored.subList(0, sent.size()).equals(sent), "in order");
    }

    @Test
    void itSubscribesAgainToABrokerThatForgotIt() throws IOException {
        Mosquitto broker = broker("");
        subscribe(open(broker.port), "t", 1);
        broker.restart();
        broker.publish("t", 1, true, List.of("back"));
        awaitStored(List.of("back"));
    }

    @Test
    void aStoppedClientLeavesNoSessionBehind() throws IOException {
        Mosquitto broker = broker("");
        subscribe(open(broker.port), "t", 1);
        links.follow(List.of());
        broker.publish("t", 1, false, List.of("unheard"));
        subscribe(open(broker.port), "t", 1);
        broker.publish("t", 1, false, List.of("heard"));
        awaitStored(List.of("heard"));
    }

    @Test
    void aBrokerThatIsDownIsNoRefusal() throws IOException {
        Mosquitto broker = broker("");
        broker.close();
        Brokers.Status status = subscribe(open(broker.port), "t", 1);
        assertFalse(status.subscribed() || status.refused(), status.details());
    }

    @Test
    void passwordsAndCertificatesAreChecked() throws Exception {
        Path pem = home.directory(WorkDirectory.PEM);
        run(
                Mosquitto.program("openssl"),
                "req",
                "-x509",
                "-newkey",
                "ec",
                "-pkeyopt",
                "ec_paramgen_curve:P-256",
                "-nodes",
                "-subj",
                "/CN=broker",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                pem + "/key.pem",
                "-out",
                pem + "/ca.pem");
        run(
                Mosquitto.program("openssl"),
                "pkcs12",
                "-export",
                "-in",
                pem + "/ca.pem",
                "-inkey",
                pem + "/key.pem",
                "-passout",
                "pass:locked",
                "-out",
                pem + "/node.p12");
        run(Mosquitto.program("mosquitto_passwd"), "-c", "-b", pem + "/users", "pump", "right");
        int port = Mosquitto.freePort();
        Mosquitto broker = broker(String.join(
                "\n",
                "listener " + port + " 127.0.0.1",
                "password_file " + pem + "/users",
                "cafile " + pem + "/ca.pem",
                "certfile " + pem + "/ca.pem",
                "keyfile " + pem + "/key.pem",
                "require_certificate true"));
        assertTrue(subscribe(secure("127.0.0.1", port, "right", ""), "t", 1).refused(), "an unknown authority");
        assertTrue(
                subscribe(secure("localhost", port, "right", "ca.pem"), "t", 1).refused(), "another name");
        assertEquals(
                new Brokers.Status(false, true, "the broker says: not authorized"),
                subscribe(secure("127.0.0.1", port, "wrong", "ca.pem"), "t", 1));
        assertTrue(
                subscribe(secure("127.0.0.1", port, "right", "ca.pem"), "t", 1).subscribed());
        broker.publish("t", 1, false, List.of("secret"));
        awaitStored(List.of("secret"));
    }

    private BrokerLinks activate() {
        Inbox inbox = new Inbox() {
            @Override
            public List<Subscription> subscriptions() {
                return saved;
            }

            @Override
            public void deliver(String session, List<Message> messages, Set<String> progress) {
                attempts.incrementAndGet();
                if (stalled) {
                    throw new TarnException(ErrorCode.BUSY, "stalled");
                }
                commits.incrementAndGet();
                stored.addAll(messages.stream()
                        .map(message -> new String(message.payload(), UTF_8))
                        .toList());
            }
        };
        Topology topology = (Topology) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Topology.class},
                (proxy, method, given) -> Topology.LedgerState.CURRENT);
        return new BrokerLinks(new FakeSwitchboard().add(Inbox.class, inbox), home, inbox, topology);
    }

    private Mosquitto broker(String moreListeners) throws IOException {
        Mosquitto broker = new Mosquitto(directory, moreListeners);
        started.push(broker);
        return broker;
    }

    private int olderBroker(Mosquitto broker) throws IOException {
        Version3Gate gate = new Version3Gate(broker.port);
        started.push(gate);
        return gate.port();
    }

    private Brokers.Status subscribe(Subscription.Broker broker, String filter, int qos) {
        saved = List.of(new Subscription("tarn1", broker, filter, qos));
        links.follow(saved);
        return links.status("tarn1", PATIENCE);
    }

    private void awaitStored(List<String> expected) {
        soon().untilAsserted(() -> assertEquals(expected, stored));
    }

    private static ConditionFactory soon() {
        return await().atMost(PATIENCE).pollInterval(10, TimeUnit.MILLISECONDS);
    }

    private static Subscription.Broker open(int port) {
        return new Subscription.Broker("127.0.0.1", port, "", "", false, "", "", "");
    }

    private static Subscription.Broker secure(String host, int port, String password, String ca) {
        return new Subscription.Broker(host, port, "pump", password, true, ca, "node.p12", "locked");
    }

    private static void run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(0, process.waitFor(), output);
    }
}
