package tarn.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.api.command.Output;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.monitor.RequestObserver;
import tarn.api.net.PeerCall;

class HttpRepliesTest {
    private HttpFixture http;

    @BeforeEach
    void start(@TempDir Path root) throws IOException {
        http = new HttpFixture(root, "limit.requests", "2");
    }

    @AfterEach
    void stop() {
        http.close();
    }

    @Test
    void aFailureReplacesAnUncommittedReply() throws IOException {
        List<String> observed = new CopyOnWriteArrayList<>();
        http.switchboard.add(RequestObserver.class, (kind, status, nanos) -> observed.add(kind + status));
        http.commandStub = request -> {
            try (OutputStream out = request.output().open(Output.TEXT, Map.of("Tarn-Missing", "a"))) {
                out.write(new byte[1_000]);
                out.flush();
                throw new TarnException(ErrorCode.UNREACHABLE, "Site a is away.");
            }
        };
        RawHttpClient.RawResponse response =
                http.call("GET /", "command: sql x").refused(503, "Site a");
        assertEquals(
                "{\"method\":\"get\",\"node\":\"127.0.0.1\",\"err_code\":208,\"err_text\":\"Site a is away.\"}",
                response.text());
        assertEquals("1", response.headers().get("retry-after"));
        assertNull(response.headers().get("tarn-missing"));
        await().untilAsserted(() -> assertEquals(List.of("sql503"), observed));
    }

    @Test
    void aFailureAfterTheReplyHasBegunBreaksTheConnection() {
        http.commandStub = request -> {
            request.output().open(Output.TEXT, Map.of()).write(new byte[200_000]);
            throw new TarnException(ErrorCode.SQL_FAILURE, "Too late.");
        };
        IOException failure = assertThrows(IOException.class, () -> http.call("GET /"));
        assertFalse(failure instanceof SocketTimeoutException, "The connection was left open");
    }

    @Test
    void writesOfAnySizeArriveWholeAndInOrder() throws IOException {
        Random random = new Random(7);
        List<String> pieces = IntStream.range(0, 200)
                .mapToObj(i -> Character.toString('a' + i % 26).repeat(random.nextInt(1 << random.nextInt(19))))
                .toList();
        http.commandStub = request -> {
            OutputStream out = request.output().open(Output.TEXT, Map.of("Tarn-Missing", "温度\r\nInjected: 1"));
            for (String piece : pieces) {
                out.write(piece.getBytes(UTF_8));
            }
        };
        RawHttpClient.RawResponse response = http.call("GET /");
        assertEquals(String.join("", pieces), response.text());
        assertTrue(response.headers().getOrDefault("tarn-missing", "").startsWith("温度"));
        assertNull(response.headers().get("injected"));
    }

    @Test
    void aSilentCommandIsCancelledWhenItsCallerHangsUp() throws IOException {
        CompletableFuture<Boolean> running = new CompletableFuture<>();
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        http.commandStub = request -> {
            running.complete(true);
            cancelled.complete(awaitCancellation(request));
        };
        try (RawHttpClient client = http.rest()) {
            client.send("POST /", "never read".getBytes(UTF_8), "command: slow");
            running.join();
        }
        assertTrue(cancelled.orTimeout(30, TimeUnit.SECONDS).join());
    }

    @Test
    void aSlowCommandTimesOutAndTheRequestPipelinedBehindItIsKept() throws IOException {
        http.run("run rest server where timeout = 1");
        CompletableFuture<Boolean> running = new CompletableFuture<>();
        http.commandStub = request -> {
            if (running.complete(true)) {
                awaitCancellation(request);
                request.cancellation().check();
            }
            HttpFixture.echo(request);
        };
        try (RawHttpClient client = http.rest()) {
            client.send("GET /", new byte[0], "command: slow");
            running.join();
            client.send("GET /", new byte[0], "command: next").read().refused(400, "timeout of 1 s");
            assertEquals("next", client.read().ok().path("line").asText());
        }
    }

    @Test
    void aFullNodePushesBackButStillAnswersPings() throws Exception {
        CountDownLatch running = new CountDownLatch(2);
        http.commandStub = request -> {
            running.countDown();
            awaitCancellation(request);
        };
        try (RawHttpClient one = http.rest();
                RawHttpClient two = http.rest();
                RawHttpClient peer = http.peer()) {
            one.send("GET /", new byte[0]);
            two.send("GET /", new byte[0]);
            running.await();
            http.call("GET /").refused(503, "tarn.limit.requests");
            assertEquals(
                    200, peer.send("POST " + PeerCall.PING, new byte[0]).read().status());
        }
    }

    @Test
    void aStartingNodeIsAliveAndExplainsItselfButServesNothingElse() throws IOException {
        http.waitingFor = Optional.of("the ledger");
        http.call("POST /", "command: x").refused(503, "the ledger");
        http.call("PUT /").refused(503, "the ledger");
        http.call("GET /health").refused(503, "the ledger");
        assertFalse(http.call("GET /health/live").ok().path("ready").asBoolean(true));
        http.call("GET /", "command: get error log").ok();
        http.waitingFor = Optional.empty();
        assertEquals("healthy", http.call("GET /health").ok().path("status").asText());
    }

    private static boolean awaitCancellation(Request request) {
        CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
        request.cancellation().onCancel(() -> cancelled.complete(true));
        return cancelled.join();
    }
}
