package tarn.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;

class HttpPeerClientTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);

    private final HttpPeerClient client = new HttpPeerClient(FakePeer.KEYLESS);

    @AfterEach
    void close() {
        client.close();
    }

    @Test
    void bodiesOfAnySizeTravelBothWaysOnOneConnection() throws IOException {
        Random random = new Random(3);
        try (FakePeer peer = new FakePeer(0, HttpPeerClientTest::echo)) {
            for (int size : new int[] {0, 1, 65_535, 65_536, 65_537, 1_000_000}) {
                byte[] sent = new byte[size];
                random.nextBytes(sent);
                PeerCall.BodyWriter pieces = out -> {
                    for (int at = 0; at < size; ) {
                        int length = Math.min(size - at, random.nextInt(1 << random.nextInt(19)));
                        out.write(sent, at, length);
                        at += length;
                    }
                };
                PeerCall call =
                        new PeerCall(peer.address(), "/", PeerCall.NODE, Map.of(), pieces, PATIENT, new Cancellation());
                assertArrayEquals(sent, client.call(call, (headers, body) -> body.readAllBytes()));
            }
            assertEquals(1, peer.clientPorts.size());
        }
    }

    @Test
    void aHeaderValueStaysText() throws IOException {
        String value = "温度\r\nTarn-Right: ADMIN";
        try (FakePeer peer = new FakePeer(
                0,
                exchange -> FakePeer.reply(
                        exchange,
                        200,
                        Output.TEXT,
                        URLDecoder.decode(exchange.getRequestHeaders().getFirst("name"), UTF_8)))) {
            assertEquals(
                    value,
                    text(new PeerCall(
                            peer.address(),
                            "/",
                            PeerCall.NODE,
                            Map.of("name", value),
                            out -> {},
                            PATIENT,
                            new Cancellation())));
        }
    }

    @Test
    void thePeersOwnErrorComesBackAsItWas() throws IOException {
        try (FakePeer peer = new FakePeer(
                0,
                exchange ->
                        FakePeer.reply(exchange, 400, Output.JSON, "{\"err_code\":29,\"err_text\":\"No table.\"}"))) {
            TarnException failure = failure(peer.address(), PATIENT);
            assertEquals(ErrorCode.UNKNOWN_TABLE, failure.code());
            assertEquals("No table.", failure.getMessage());
        }
    }

    @Test
    void aRestartIsNoErrorButAnAbsenceIsOneThatCertainlySentNothing() throws IOException {
        Address address;
        try (FakePeer peer = new FakePeer(0, HttpPeerClientTest::echo)) {
            address = peer.address();
            text(call(address, PATIENT));
        }
        try (FakePeer again = new FakePeer(address.port(), HttpPeerClientTest::echo)) {
            assertEquals("hello", text(call(again.address(), PATIENT)));
        }
        TarnException failure = failure(address, PATIENT);
        assertInstanceOf(ConnectException.class, failure.getCause());
        assertTrue(failure.getMessage().contains(address.toString()), failure.getMessage());
    }

    @Test
    void aReplyThatIsCutShortIsAnErrorThatMayHaveArrived() throws IOException {
        try (FakePeer peer = new FakePeer(0, exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(new byte[100_000]);
            throw new IOException("Killed");
        })) {
            TarnException failure = failure(peer.address(), PATIENT);
            assertEquals(ErrorCode.UNREACHABLE, failure.code());
            assertFalse(failure.getCause() instanceof ConnectException);
        }
    }

    @Test
    void aPeerAtWorkIsWaitedForBeyondTheTimeout() throws IOException {
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        try (FakePeer peer = new FakePeer(0, exchange -> {
            done.join();
            echo(exchange);
        })) {
            CompletableFuture<String> reply =
                    CompletableFuture.supplyAsync(() -> text(call(peer.address(), Duration.ofSeconds(2))));
            // A ping follows each fifth of the timeout.
            await().atMost(PATIENT).until(() -> peer.pings.get() > 5 || reply.isDone());
            done.complete(true);
            assertEquals("hello", reply.join());
        }
    }

    @Test
    void aFrozenPeerEndsAReadAndAWrite() throws IOException {
        try (ServerSocket frozen = FakePeer.frozen()) {
            Address address = FakePeer.address(frozen);
            assertTrue(failure(address, Duration.ofMillis(300)).getMessage().contains("no sign of life"));
            PeerCall large = PeerCall.of(address, "/", new byte[32 << 20], Duration.ofMillis(300));
            assertEquals(
                    ErrorCode.UNREACHABLE,
                    assertThrows(TarnException.class, () -> text(large)).code());
        }
    }

    @Test
    void cancellingBreaksTheCallAndItsConnection() throws IOException {
        try (ServerSocket frozen = FakePeer.frozen()) {
            PeerCall call = call(FakePeer.address(frozen), PATIENT);
            CompletableFuture<TarnException> failure =
                    CompletableFuture.supplyAsync(() -> assertThrows(TarnException.class, () -> text(call)));
            try (Socket accepted = frozen.accept()) {
                assertEquals('P', accepted.getInputStream().read());
                call.cancellation().cancel(new TarnException(ErrorCode.CANCELLED, "Enough."));
                assertEquals("Enough.", failure.join().getMessage());
                assertTrue(new String(accepted.getInputStream().readAllBytes(), UTF_8).endsWith("hello"));
            }
        }
    }

    private static void echo(HttpExchange exchange) throws IOException {
        byte[] body = exchange.getRequestBody().readAllBytes();
        exchange.sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    private static PeerCall call(Address to, Duration timeout) {
        return PeerCall.of(to, "/", "hello".getBytes(UTF_8), timeout);
    }

    private String text(PeerCall call) {
        return client.call(call, (headers, body) -> new String(body.readAllBytes(), UTF_8));
    }

    private TarnException failure(Address to, Duration timeout) {
        return assertThrows(TarnException.class, () -> text(call(to, timeout)));
    }
}
