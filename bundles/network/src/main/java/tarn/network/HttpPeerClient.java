package tarn.network;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.kit.concurrent.CachedThreadPool;
import tarn.kit.json.Json;

/**
 * Calls peers on the caller's own thread, over blocking sockets. The JDK's HTTP client hands each call between threads,
 * and on Java 17 cannot be closed, which would pin a replaced bundle.
 */
@Component(immediate = true, service = PeerClient.class)
public final class HttpPeerClient implements PeerClient {
    private static final Duration PING_PATIENCE = Duration.ofSeconds(5);

    /** A machine that lost power closed nothing, so a connection that has rested this long is tried with a ping first. */
    private static final Duration TRUSTED_REST = Duration.ofSeconds(5);

    /** Both sides load and interpret their TLS code when they first meet. */
    private static final Duration FIRST_HANDSHAKE = Duration.ofSeconds(5);

    private static final int LONGEST_ERROR = 1 << 20;

    private final HttpListeners listeners;
    private final PeerSocketPool pool = new PeerSocketPool();
    private final CachedThreadPool pingers = new CachedThreadPool("peer-ping");
    private final PeerWatchdog watchdog = new PeerWatchdog(pool, this::answersPing, pingers);
    private final Set<Address> met = ConcurrentHashMap.newKeySet();

    @Activate
    public HttpPeerClient(@Reference HttpListeners listeners) {
        this.listeners = listeners;
        watchdog.start();
    }

    @Deactivate
    void close() {
        watchdog.close();
        pingers.close();
        pool.closeAll();
    }

    @Override
    public <T> T call(PeerCall call, ResponseReader<T> reader) {
        call.cancellation().check();
        PeerSocket peerSocket = obtain(call);
        boolean reusable = false;
        try (Cancellation.Registration ignored = watch(peerSocket, call, call.timeout())) {
            OutgoingRequest.send(
                    call,
                    peerSocket,
                    call.caller().equals(PeerCall.NODE)
                            ? ""
                            : listeners.peer().map(Address::toString).orElse(""));
            IncomingReply reply = new IncomingReply(peerSocket);
            if (reply.status() != 200) {
                TarnException refusal = refusal(call, reply);
                reusable = reply.reusable();
                throw refusal;
            }
            T result = reader.read(reply.headers(), reply);
            reusable = reply.reusable();
            return result;
        } catch (IOException | RuntimeException failure) {
            call.cancellation().check();
            IOException broken = peerSocket.failure();
            throw broken == null
                    ? TarnException.of("call " + call.to(), failure)
                    : unreachable(call.to(), broken, broken);
        } finally {
            watchdog.forget(peerSocket);
            if (reusable && peerSocket.failure() == null) {
                pool.give(peerSocket);
            } else {
                peerSocket.close();
            }
        }
    }

    /** A connection that nothing of the call has been written to. */
    private PeerSocket obtain(PeerCall call) {
        try {
            PeerSocket peerSocket = pool.take(call.to());
            return peerSocket != null && (!peerSocket.idleFor(TRUSTED_REST) || stillConnected(peerSocket, call))
                    ? peerSocket
                    : connect(call);
        } catch (IOException failure) {
            call.cancellation().check();
            ConnectException unsent = new ConnectException(failure.getMessage());
            unsent.initCause(failure);
            throw unreachable(call.to(), failure, unsent);
        }
    }

    private boolean stillConnected(PeerSocket peerSocket, PeerCall call) throws IOException {
        PeerCall ping = ping(call.to(), call.timeout(), call.cancellation());
        try (Cancellation.Registration ignored = watch(peerSocket, ping, ping.timeout())) {
            OutgoingRequest.send(ping, peerSocket, "");
            if (new IncomingReply(peerSocket).reusable()) {
                return true;
            }
        } catch (IOException stale) {
            pool.closeAll(call.to());
            if (stale instanceof InterruptedIOException) {
                throw stale;
            }
        } finally {
            watchdog.forget(peerSocket);
        }
        peerSocket.close();
        return false;
    }

    private PeerSocket connect(PeerCall call) throws IOException {
        Address to = call.to();
        InetSocketAddress address = new InetSocketAddress(InetAddress.getByName(to.host()), to.port());
        SSLContext tls =
                listeners.networkKey().map(HttpListeners.NetworkKey::context).orElse(null);
        if (tls == null && !address.getAddress().isLoopbackAddress()) {
            throw new ConnectException("peers off loopback need a network key. Write one with 'tarn network-key FILE',"
                    + " and run every node with --network-key FILE");
        }
        PeerSocket peerSocket = new PeerSocket(to, tls == null ? listeners.proofFor(to) : "");
        Duration patience = tls != null && met.add(to) ? call.timeout().plus(FIRST_HANDSHAKE) : call.timeout();
        try (Cancellation.Registration ignored = watch(peerSocket, call, patience)) {
            peerSocket.connect(address, tls);
            return peerSocket;
        } catch (IOException failure) {
            throw peerSocket.fail(failure);
        } finally {
            watchdog.forget(peerSocket);
        }
    }

    private Cancellation.Registration watch(PeerSocket peerSocket, PeerCall call, Duration patience) {
        watchdog.watch(peerSocket, patience, !call.path().equals(PeerCall.PING));
        return call.cancellation()
                .onCancel(() -> peerSocket.fail(new InterruptedIOException("the call was cancelled")));
    }

    private boolean answersPing(Address peer) {
        try {
            return call(ping(peer, PING_PATIENCE, new Cancellation()), (headers, body) -> true);
        } catch (TarnException silent) {
            return false;
        }
    }

    private static PeerCall ping(Address peer, Duration patience, Cancellation cancellation) {
        return new PeerCall(peer, PeerCall.PING, PeerCall.NODE, Map.of(), out -> {}, patience, cancellation);
    }

    private static TarnException refusal(PeerCall call, IncomingReply reply) throws IOException {
        byte[] body = reply.readNBytes(LONGEST_ERROR);
        JsonNode error = Output.JSON.equals(reply.headers().get("content-type"))
                ? Json.tree(new ByteArrayInputStream(body))
                : Json.tree(Map.of());
        if (!error.has("err_code")) {
            return new TarnException(
                    ErrorCode.UNREACHABLE,
                    call.to() + " answered HTTP " + reply.status()
                            + ", and is not a node's peer port. Check the address.");
        }
        return new TarnException(
                ErrorCode.of(error.path("err_code").asInt()),
                error.path("err_text").asText());
    }

    private static TarnException unreachable(Address peer, IOException failure, IOException cause) {
        String reason = Objects.requireNonNullElse(failure.getMessage(), "the call was interrupted");
        if (failure instanceof SSLException) {
            reason = "TLS failed (" + reason + "). Run every node with the same --network-key";
        } else if (failure instanceof UnknownHostException) {
            reason = "its host name is unknown. Check the address";
        } else if (!reason.contains(". ")) {
            reason += ". Check that the node is running and can be reached";
        }
        return new TarnException(ErrorCode.UNREACHABLE, "Cannot reach " + peer + ": " + reason + ".", cause);
    }
}
