package tarn.network;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.jetty.client.AsyncRequestContent;
import org.eclipse.jetty.client.Connection;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.client.Result;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.kit.io.BulkInputStream;

/**
 * One request and its reply, as blocking calls on the caller's thread. Reading it gives the reply's body, of which
 * Jetty fetches one buffer at a time. It waits without a limit: the {@link PeerWatchdog} aborts it if the peer stays
 * silent.
 */
final class PeerExchange extends BulkInputStream {
    /** The cipher suite of a TLS connection until its handshake has ended. */
    private static final String NO_CIPHER_SUITE = "SSL_NULL_WITH_NULL_NULL";

    /** Enough for Jetty to pass on what has arrived already. */
    private static final long DRAIN_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** What Jetty's threads pass to the caller's. */
    private sealed interface ReplyEvent {
        record HeadersReceived(Response response) implements ReplyEvent {}

        record ChunkReceived(Content.Chunk chunk, Runnable demandNext) implements ReplyEvent {}

        record ReplyEnded() implements ReplyEvent {}
    }

    private final PeerConnectionGroup route;
    private final Request request;
    private final BlockingQueue<ReplyEvent> events = new LinkedBlockingQueue<>();
    private final AtomicReference<@Nullable IOException> failure = new AtomicReference<>();
    private final AtomicInteger silentTicks = new AtomicInteger();
    private volatile CompletableFuture<?> pendingWrite = CompletableFuture.completedFuture(true);
    private volatile @Nullable Connection connection;
    private volatile boolean headersSent;
    private volatile boolean waiting;
    private ReplyEvent.@Nullable ChunkReceived current;
    private boolean ended;

    /** The status of a reply, and its headers by lower-case name. */
    record ReplyHead(int status, Map<String, String> headers) {}

    PeerExchange(PeerConnectionGroup route, Request request) {
        this.route = route;
        this.request = request;
    }

    Address peer() {
        return route.peer();
    }

    /** Sends the request, and waits for the reply to begin. */
    ReplyHead execute(PeerCall.BodyWriter writer) throws IOException {
        PeerRequestBody body = new PeerRequestBody(this);
        writer.writeTo(body);
        body.finish();
        if (!(awaitEvent() instanceof ReplyEvent.HeadersReceived received)) {
            throw new IllegalStateException("Jetty ended a call without a reply or a failure");
        }
        route.recordReply();
        Map<String, String> headers = new HashMap<>();
        received.response().getHeaders().forEach(field -> headers.put(field.getLowerCaseName(), field.getValue()));
        return new ReplyHead(received.response().getStatus(), headers);
    }

    void send(Request.Content body) {
        request.body(body)
                .onRequestBegin(begun -> onConnected())
                .onRequestCommit(committed -> {
                    headersSent = true;
                    resetSilence();
                })
                .onResponseHeaders(response -> events.add(new ReplyEvent.HeadersReceived(response)))
                .onResponseContentAsync((response, chunk, demandNext) -> {
                    chunk.retain();
                    events.add(new ReplyEvent.ChunkReceived(chunk, demandNext));
                })
                .send(this::onComplete);
    }

    /** Returns once the bytes are in the socket. */
    void write(AsyncRequestContent body, ByteBuffer bytes, boolean last) throws IOException {
        Callback.Completable written = new Callback.Completable();
        pendingWrite = written;
        throwIfFailed();
        body.write(last, bytes, written);
        waiting = true;
        try {
            written.get();
        } catch (ExecutionException broken) {
            throw abort(PeerErrors.fromJetty(Objects.requireNonNull(broken.getCause())));
        } catch (InterruptedException interrupted) {
            throw abortOnInterrupt();
        } finally {
            waiting = false;
            resetSilence();
        }
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {
        int count = 0;
        while (count == 0 && !ended) {
            if (current == null) {
                accept(awaitEvent());
            } else {
                count = current.chunk().get(target, offset, length);
                if (!current.chunk().hasRemaining()) {
                    skipChunk();
                }
            }
        }
        return count == 0 ? -1 : count;
    }

    /** Skips what has arrived of the reply. If that is all of it, the connection can carry another call. */
    void drain() {
        long deadline = System.nanoTime() + DRAIN_NANOS;
        try {
            while (!ended) {
                skipChunk();
                long nanosLeft = deadline - System.nanoTime();
                ReplyEvent event = events.poll(nanosLeft, TimeUnit.NANOSECONDS);
                if (event == null) {
                    return;
                }
                accept(event);
                if (nanosLeft <= 0) {
                    return;
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Closes the connection unless the reply has ended, which also tells the peer to stop. */
    void release() {
        if (!ended) {
            abort(new IOException("the caller has stopped reading"));
        }
        if (current != null) {
            current.chunk().release();
            current = null;
        }
        for (ReplyEvent event = events.poll(); event != null; event = events.poll()) {
            if (event instanceof ReplyEvent.ChunkReceived unread) {
                unread.chunk().release();
            }
        }
    }

    /** Fails the call from any thread, and returns the first reason given. */
    @SuppressWarnings("FutureReturnValueIgnored") // The future only says whether the call had ended already.
    IOException abort(IOException reason) {
        failure.compareAndSet(null, reason);
        request.abort(reason);
        wakeCaller(reason);
        return Objects.requireNonNull(failure.get());
    }

    /** The first thing that went wrong with the connection, as opposed to the caller's writer or reader. */
    @Nullable
    IOException failure() {
        return failure.get();
    }

    /** Whether any of the request may have reached the peer. Ask once the call has failed. */
    boolean mayHaveArrived() {
        Connection used = connection;
        if (used == null || headersSent) {
            return headersSent;
        }
        // Jetty hands over a connection before its handshake, which must not be able to end after this check.
        used.close();
        EndPoint.SslSessionData tls = used.getSslSessionData();
        return tls == null || !NO_CIPHER_SUITE.equals(tls.cipherSuite());
    }

    boolean headersSent() {
        return headersSent;
    }

    /** Counts one tick of the watchdog, and returns for how many in a row the peer has kept the caller waiting. */
    int tick() {
        return waiting ? silentTicks.incrementAndGet() : 0;
    }

    void resetSilence() {
        silentTicks.set(0);
    }

    private void onConnected() {
        connection = request.getConnection();
        resetSilence();
        String proof = route.proof();
        if (!proof.isEmpty()) {
            request.headers(headers -> headers.put(PeerCall.PROOF, HttpPeerClient.encodeHeader(proof)));
        }
    }

    private void onComplete(Result result) {
        Throwable broken = result.getResponseFailure();
        if (broken != null) {
            failure.compareAndSet(null, PeerErrors.fromJetty(broken));
        }
        if (result.isFailed()) {
            wakeCaller(result.getFailure());
        } else {
            events.add(new ReplyEvent.ReplyEnded());
        }
    }

    private void wakeCaller(Throwable reason) {
        pendingWrite.completeExceptionally(reason);
        events.add(new ReplyEvent.ReplyEnded());
    }

    private ReplyEvent awaitEvent() throws IOException {
        waiting = true;
        try {
            ReplyEvent event = events.take();
            if (event instanceof ReplyEvent.ReplyEnded) {
                // Put the event back, so that every later read sees the same end or failure.
                events.add(event);
                throwIfFailed();
            }
            return event;
        } catch (InterruptedException interrupted) {
            throw abortOnInterrupt();
        } finally {
            waiting = false;
            resetSilence();
        }
    }

    private void accept(ReplyEvent event) {
        if (event instanceof ReplyEvent.ChunkReceived received) {
            current = received;
        } else {
            ended = true;
        }
    }

    private void skipChunk() {
        ReplyEvent.ChunkReceived done = current;
        if (done != null) {
            current = null;
            done.chunk().release();
            done.demandNext().run();
        }
    }

    private void throwIfFailed() throws IOException {
        IOException reason = failure.get();
        if (reason != null) {
            throw reason;
        }
    }

    private IOException abortOnInterrupt() {
        IOException reason = abort(new InterruptedIOException("the call was interrupted"));
        Thread.currentThread().interrupt();
        return reason;
    }
}
