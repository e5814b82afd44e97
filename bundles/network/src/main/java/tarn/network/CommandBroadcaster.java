package tarn.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;

/** Sends one command to several peers at once, and collects their answers. */
record CommandBroadcaster(PeerClient peerClient, Executor threads) {
    private static final int MAX_CONCURRENT_CALLS = 32;
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(5);

    /** Replies wait in memory until all are in, since one failure changes the status of the combined reply. */
    private static final int MAX_REPLY_BYTES = 16 << 20;

    /** What a peer printed, or its failure. */
    record PeerAnswer(
            Address peer,
            String text,
            boolean json,
            Duration elapsed,
            @Nullable TarnException failure) {}

    /**
     * @param timeout for all of the calls together; without one, peers are waited for as long as they show signs of
     *     life
     */
    List<PeerAnswer> send(List<Address> to, RemoteCommandMessage command, Request request, Optional<Duration> timeout) {
        Cancellation cancellation = new Cancellation();
        AtomicLong bytesLeft = new AtomicLong(MAX_REPLY_BYTES);
        AtomicInteger next = new AtomicInteger();
        PeerAnswer[] answers = new PeerAnswer[to.size()];
        Runnable callRemaining = () -> {
            for (int i = next.getAndIncrement(); i < answers.length; i = next.getAndIncrement()) {
                PeerCall call = new PeerCall(
                        to.get(i),
                        RemoteCommandMessage.ROUTE.path(),
                        request.caller(),
                        Map.of(),
                        out -> command.writeTo(out, request.caller()),
                        timeout.orElse(IDLE_TIMEOUT),
                        cancellation);
                answers[i] = callPeer(call, bytesLeft);
            }
        };
        try (Cancellation.Registration ignored =
                request.cancellation().onCancel(() -> cancellation.cancel(cancelled()))) {
            CompletableFuture<Void> all =
                    CompletableFuture.allOf(Stream.generate(() -> CompletableFuture.runAsync(callRemaining, threads))
                            .limit(Math.min(MAX_CONCURRENT_CALLS, to.size()))
                            .toArray(CompletableFuture<?>[]::new));
            await(all, timeout, cancellation);
        }
        request.cancellation().check();
        return List.of(answers);
    }

    private static void await(CompletableFuture<Void> all, Optional<Duration> timeout, Cancellation cancellation) {
        long millis = timeout.map(Duration::toMillis).orElse(Long.MAX_VALUE);
        try {
            all.get(millis, TimeUnit.MILLISECONDS);
        } catch (TimeoutException timedOut) {
            cancellation.cancel(new TarnException(
                    ErrorCode.UNREACHABLE,
                    "No reply within the timeout of " + millis / 1000.0 + " s. Check the node, or allow more time."));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            cancellation.cancel(cancelled());
        } catch (ExecutionException failure) {
            throw TarnException.of("send the command", failure);
        }
        all.join();
    }

    private PeerAnswer callPeer(PeerCall call, AtomicLong bytesLeft) {
        long start = System.nanoTime();
        try {
            return peerClient.call(call, (headers, body) -> {
                String text = readReply(body, bytesLeft);
                boolean json = Output.JSON.equals(headers.get("content-type"));
                return new PeerAnswer(call.to(), text, json, Duration.ofNanos(System.nanoTime() - start), null);
            });
        } catch (TarnException failure) {
            return new PeerAnswer(call.to(), "", false, Duration.ofNanos(System.nanoTime() - start), failure);
        }
    }

    private static String readReply(InputStream body, AtomicLong bytesLeft) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        byte[] buffer = new byte[4_096];
        for (int count = body.read(buffer); count >= 0; count = body.read(buffer)) {
            if (bytesLeft.addAndGet(-count) < 0) {
                throw new TarnException(
                        ErrorCode.TOO_LARGE,
                        "The replies exceed " + MAX_REPLY_BYTES
                                + " bytes. Ask fewer nodes, or call the node's REST port.");
            }
            text.write(buffer, 0, count);
        }
        return text.toString(UTF_8);
    }

    private static TarnException cancelled() {
        return new TarnException(ErrorCode.CANCELLED, "The command was cancelled.");
    }
}
