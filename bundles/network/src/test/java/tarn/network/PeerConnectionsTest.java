package tarn.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;

/**
 * What the client puts on its connections and when it drops them, where a general HTTP client's defaults would differ.
 */
class PeerConnectionsTest {
    private static final Duration LONG_TIMEOUT = Duration.ofSeconds(60);
    private static final int ROUNDS = 30;

    private final AtomicReference<String> proof = new AtomicReference<>("first");
    private HttpPeerClient client = new HttpPeerClient(FakePeer.listeners(Optional.empty(), proof::get));

    /** As in a node. Jetty's parser breaks an assertion of its own when a 200 ends inside its headers. */
    @BeforeAll
    static void disableJettysAssertions() {
        PeerConnectionsTest.class.getClassLoader().setPackageAssertionStatus("org.eclipse.jetty.http", false);
    }

    @AfterEach
    void close() {
        client.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {307, 401, 503})
    void aCallIsSentOnceAndCarriesOnlyItsOwnHeaders(int status) throws IOException {
        List<Set<String>> received = new CopyOnWriteArrayList<>();
        try (FakePeer peer = new FakePeer(0, exchange -> {
            received.add(exchange.getRequestHeaders().keySet().stream()
                    .map(name -> name.toLowerCase(Locale.ROOT))
                    .collect(Collectors.toSet()));
            exchange.getResponseHeaders().add("Location", "/elsewhere");
            exchange.getResponseHeaders().add("Set-Cookie", "a=b");
            FakePeer.reply(exchange, status, Output.TEXT, "");
        })) {
            for (int call = 0; call < 2; call++) {
                assertContains("answered HTTP " + status, failure(call(peer.address())));
            }
        }
        Set<String> own = Set.of("host", "content-length", PeerCall.CALLER, PeerCall.RIGHT, PeerCall.PROOF);
        assertEquals(List.of(own, own), received);
    }

    @Test
    void aNewConnectionCarriesTheCurrentProof() throws IOException {
        try (FakePeer peer = new FakePeer(0, exchange -> {
            exchange.getResponseHeaders().add("Connection", "close");
            FakePeer.reply(
                    exchange, 200, Output.TEXT, exchange.getRequestHeaders().getFirst(PeerCall.PROOF));
        })) {
            assertEquals("first", text(call(peer.address())));
            proof.set("second");
            assertEquals("second", text(call(peer.address())));
        }
    }

    static Stream<Arguments> strangeReplies() {
        return Stream.of(
                Arguments.of("\025\003\003\000\002\002P", "it has a network key"),
                Arguments.of("SSH-2.0-server\r\n", "not a node's peer port"),
                Arguments.of("", "closed the connection"),
                Arguments.of("HTTP/1.1 200 OK\r\nContent-", "closed the connection"),
                Arguments.of("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", "closed the connection"),
                Arguments.of(
                        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", "closed the connection"));
    }

    @ParameterizedTest
    @MethodSource("strangeReplies")
    void aReplyThatIsNotANodesIsExplainedAndMayHaveArrived(String reply, String explanation) throws IOException {
        try (ServerSocket server = FakePeer.frozen()) {
            CompletableFuture<TarnException> failure = failureInBackground(call(FakePeer.address(server)));
            try (Socket accepted = server.accept()) {
                assertEquals('P', accepted.getInputStream().read());
                accepted.getOutputStream().write(reply.getBytes(ISO_8859_1));
                accepted.shutdownOutput();
                assertContains(explanation, failure.join());
                assertFalse(failure.join().getCause() instanceof ConnectException);
            }
        }
    }

    @Test
    void aCallThatEndsDuringTheHandshakeCertainlySentNothing() throws IOException, GeneralSecurityException {
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(new KeyManager[0], new TrustManager[0], null);
        client.close();
        client = new HttpPeerClient(FakePeer.listeners(
                Optional.of(new HttpListeners.NetworkKey(new KeyManager() {}, new TrustManager() {}, tls)),
                proof::get));
        try (ServerSocket server = FakePeer.frozen()) {
            Address address = FakePeer.address(server);
            CompletableFuture<TarnException> plainServer = failureInBackground(call(address));
            try (Socket accepted = server.accept()) {
                assertEquals(0x16, accepted.getInputStream().read());
                accepted.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
                assertContains("TLS failed", plainServer.join());
                assertInstanceOf(ConnectException.class, plainServer.join().getCause());
            }
            TarnException frozen = failure(PeerCall.of(address, "/", new byte[1], Duration.ofMillis(300)));
            assertContains("no sign of life", frozen);
            assertInstanceOf(ConnectException.class, frozen.getCause());
        }
    }

    @Test
    void aConnectionThatIsNeverAcceptedTimesOutAndCertainlySentNothing() throws IOException {
        List<SocketChannel> backlog = new ArrayList<>();
        try (ServerSocket full = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            PeerCall call = PeerCall.of(FakePeer.address(full), "/", new byte[1], Duration.ofMillis(300));
            // This uses up the extra time that a first call gets to connect.
            assertContains("no sign of life", failure(call));
            while (backlog.size() < 4) {
                SocketChannel waiting = SocketChannel.open();
                backlog.add(waiting);
                waiting.configureBlocking(false);
                waiting.connect(full.getLocalSocketAddress());
            }
            TarnException unaccepted = failure(call);
            assertContains("no sign of life for 0.3 s", unaccepted);
            assertInstanceOf(ConnectException.class, unaccepted.getCause());
        } finally {
            for (SocketChannel waiting : backlog) {
                waiting.close();
            }
        }
    }

    @Test
    void callsThatAreAbandonedHalfwayDoNotDisturbTheOthers() throws IOException {
        try (FakePeer peer = new FakePeer(0, exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        })) {
            List<CompletableFuture<Void>> callers = IntStream.range(0, 8)
                    .mapToObj(seed -> CompletableFuture.runAsync(
                            () -> echoRandomly(peer.address(), new Random(seed)), task -> new Thread(task).start()))
                    .toList();
            callers.forEach(CompletableFuture::join);
        }
    }

    private void echoRandomly(Address peer, Random random) {
        for (int round = 0; round < ROUNDS; round++) {
            byte[] sent = new byte[1 + random.nextInt(1 << random.nextInt(19))];
            random.nextBytes(sent);
            int wanted = random.nextBoolean() ? sent.length : random.nextInt(sent.length);
            byte[] received =
                    client.call(PeerCall.of(peer, "/", sent, LONG_TIMEOUT), (headers, body) -> body.readNBytes(wanted));
            assertArrayEquals(Arrays.copyOf(sent, wanted), received);
        }
    }

    @Test
    void aSlowReaderHoldsThePeerBackAndLeavingEarlyStopsIt() throws IOException {
        AtomicLong written = new AtomicLong();
        CompletableFuture<IOException> stopped = new CompletableFuture<>();
        try (FakePeer peer = new FakePeer(0, exchange -> {
            exchange.sendResponseHeaders(200, 0);
            try (OutputStream body = exchange.getResponseBody()) {
                while (written.addAndGet(1 << 16) < 1 << 30) {
                    body.write(new byte[1 << 16]);
                }
            } catch (IOException closed) {
                stopped.complete(closed);
            }
        })) {
            long whilePaused = client.call(call(peer.address()), (headers, body) -> {
                assertEquals(0, body.read());
                AtomicLong seen = new AtomicLong(-1);
                await().until(() -> seen.getAndSet(written.get()) == written.get());
                return written.get();
            });
            assertTrue(whilePaused < 32 << 20, whilePaused + " bytes");
            await().until(stopped::isDone);
        }
    }

    @Test
    void aWriterThatFailsDoesNotEndItsBody() throws IOException {
        CompletableFuture<Boolean> complete = new CompletableFuture<>();
        try (FakePeer peer = new FakePeer(0, exchange -> {
            try {
                exchange.getRequestBody().readAllBytes();
                complete.complete(true);
            } catch (IOException cutShort) {
                complete.complete(false);
            }
        })) {
            PeerCall.BodyWriter failing = out -> {
                try (out) {
                    out.write(new byte[200_000]);
                    throw new TarnException(ErrorCode.DAMAGED, "Unreadable.");
                }
            };
            PeerCall call = new PeerCall(
                    peer.address(), "/", PeerCall.NODE, Map.of(), failing, LONG_TIMEOUT, new Cancellation());
            assertEquals("Unreadable.", failure(call).getMessage());
            assertFalse(complete.join());
        }
    }

    @Test
    void noCallQueuesBehindAnother() throws IOException {
        int calls = 80;
        CountDownLatch arrived = new CountDownLatch(calls);
        try (FakePeer peer = new FakePeer(0, exchange -> {
            arrived.countDown();
            await().atMost(LONG_TIMEOUT).until(() -> arrived.getCount() == 0);
            FakePeer.reply(exchange, 200, Output.TEXT, "ok");
        })) {
            List<CompletableFuture<String>> replies = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> text(call(peer.address())), task -> new Thread(task).start()))
                    .limit(calls)
                    .toList();
            replies.forEach(reply -> assertEquals("ok", reply.join()));
        }
    }

    @Test
    void theClientHasNoThreadsBeforeItsFirstCallOrAfterClosingWhichFailsTheCallsInProgress() throws IOException {
        assertEquals(0, jettyThreads());
        try (ServerSocket frozen = FakePeer.frozen()) {
            CompletableFuture<TarnException> failure = failureInBackground(call(FakePeer.address(frozen)));
            try (Socket accepted = frozen.accept()) {
                assertEquals('P', accepted.getInputStream().read());
                assertTrue(jettyThreads() > 0);
                client.close();
                assertContains("stopping", failure.join());
            }
            assertContains("stopping", failure(call(FakePeer.address(frozen))));
        }
        await().until(() -> jettyThreads() == 0);
    }

    private static long jettyThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("tarn-peer-\\d+.*"))
                .count();
    }

    private static PeerCall call(Address to) {
        return PeerCall.of(to, "/", "hello".getBytes(UTF_8), LONG_TIMEOUT);
    }

    private String text(PeerCall call) {
        return client.call(call, (headers, body) -> new String(body.readAllBytes(), UTF_8));
    }

    private TarnException failure(PeerCall call) {
        return assertThrows(TarnException.class, () -> text(call));
    }

    private CompletableFuture<TarnException> failureInBackground(PeerCall call) {
        return CompletableFuture.supplyAsync(() -> failure(call));
    }

    private static void assertContains(String words, TarnException failure) {
        assertTrue(failure.getMessage().contains(words), failure::getMessage);
    }
}
