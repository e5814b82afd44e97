package tarn.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.client.Request;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.error.TarnException;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.network.PeerExchange.ReplyHead;

/** Calls peers through Jetty's HTTP client, which starts with the first call. No call is ever sent twice. */
@Component(immediate = true, service = PeerClient.class)
public final class HttpPeerClient implements PeerClient {
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(5);

    /** A power cut leaves connections open but dead, so a peer that was silent this long is pinged first. */
    private static final Duration VALIDATE_AFTER = Duration.ofSeconds(5);

    /** Extra time for the first call to a peer, while both JVMs load their TLS classes. */
    private static final Duration FIRST_CONNECT_ALLOWANCE = Duration.ofSeconds(5);

    private final HttpListeners listeners;
    private final PeerWatchdog watchdog = new PeerWatchdog(this::answersPing);
    private final Map<Address, PeerConnectionGroup> routes = new ConcurrentHashMap<>();
    private final Set<Address> calledBefore = ConcurrentHashMap.newKeySet();
    private volatile @Nullable JettyTransport transport;
    private boolean closed;

    @Activate
    public HttpPeerClient(@Reference HttpListeners listeners) {
        this.listeners = listeners;
        watchdog.start();
    }

    @Deactivate
    void close() {
        JettyTransport started;
        synchronized (this) {
            closed = true;
            started = transport;
            transport = null;
        }
        watchdog.close();
        if (started != null) {
            started.close();
        }
    }

    @Override
    public <T> T call(PeerCall call, ResponseReader<T> reader) {
        call.cancellation().check();
        PeerConnectionGroup route = acquireRoute(call.to());
        try {
            if (route.isConnectedButSilentFor(VALIDATE_AFTER) && !validate(route, call)) {
                PeerConnectionGroup stale = route;
                route = acquireRoute(call.to());
                stale.release();
            }
            return execute(route, call, reader);
        } finally {
            route.release();
        }
    }

    static String encodeHeader(String value) {
        return URLEncoder.encode(value, UTF_8);
    }

    private <T> T execute(PeerConnectionGroup route, PeerCall call, ResponseReader<T> reader) {
        PeerExchange exchange = newExchange(route, call);
        try (Cancellation.Registration ignored = watch(exchange, call)) {
            ReplyHead head = exchange.execute(call.bodyWriter());
            if (head.status() != 200) {
                TarnException refusal = PeerErrors.fromReply(call.to(), head, exchange);
                exchange.drain();
                throw refusal;
            }
            T result = reader.read(head.headers(), exchange);
            exchange.drain();
            return result;
        } catch (IOException | RuntimeException failure) {
            if (!exchange.headersSent() && route.isConnecting()) {
                // Jetty would make the next call wait for this attempt, which the kernel retries ever more rarely.
                route.retire();
            }
            call.cancellation().check();
            IOException broken = exchange.failure();
            throw broken == null
                    ? TarnException.of("call " + call.to(), failure)
                    : PeerErrors.unreachable(call.to(), broken, exchange.mayHaveArrived());
        } finally {
            watchdog.forget(exchange);
            exchange.release();
        }
    }

    /** Pings the peer before a call. Retires the route if its connections are dead, and fails if the peer is silent. */
    private boolean validate(PeerConnectionGroup route, PeerCall call) {
        PeerCall ping = ping(call.to(), call.timeout(), call.cancellation());
        PeerExchange exchange = newExchange(route, ping);
        try (Cancellation.Registration ignored = watch(exchange, ping)) {
            exchange.execute(ping.bodyWriter());
            exchange.drain();
            return true;
        } catch (IOException stale) {
            route.retire();
            call.cancellation().check();
            if (stale instanceof InterruptedIOException) {
                throw PeerErrors.unreachable(call.to(), stale, false);
            }
            return false;
        } finally {
            watchdog.forget(exchange);
            exchange.release();
        }
    }

    private PeerConnectionGroup acquireRoute(Address peer) {
        return routes.compute(peer, (address, known) -> {
            if (known != null && known.acquire()) {
                return known;
            }
            PeerConnectionGroup fresh = new PeerConnectionGroup(address);
            fresh.acquire();
            return fresh;
        });
    }

    private PeerExchange newExchange(PeerConnectionGroup route, PeerCall call) {
        JettyTransport started = transport;
        Request request = (started != null ? started : start(call.to())).newPost(route, call.path());
        request.headers(fields -> {
            identityHeaders(call.caller()).forEach((name, value) -> fields.add(name, encodeHeader(value)));
            call.headers().forEach((name, value) -> fields.add(name, encodeHeader(value)));
        });
        return new PeerExchange(route, request);
    }

    private synchronized JettyTransport start(Address peer) {
        if (closed) {
            throw PeerErrors.unreachable(peer, PeerWatchdog.stopping(), false);
        }
        if (transport == null) {
            transport = new JettyTransport(listeners);
        }
        return transport;
    }

    private Map<String, String> identityHeaders(Caller caller) {
        Map<String, String> headers = new LinkedHashMap<>();
        headers.put(PeerCall.CALLER, caller.name());
        headers.put(PeerCall.RIGHT, caller.right().name());
        if (caller.confined()) {
            headers.put(PeerCall.DATABASES, caller.databaseList());
        }
        if (!caller.equals(PeerCall.NODE)) {
            String origin = caller.origin().node();
            listeners
                    .peer()
                    .ifPresent(own -> headers.put(PeerCall.SIGNED_IN_AT, origin.isEmpty() ? own.toString() : origin));
        }
        return headers;
    }

    private Cancellation.Registration watch(PeerExchange exchange, PeerCall call) {
        Duration allowance = calledBefore.add(call.to()) ? FIRST_CONNECT_ALLOWANCE : Duration.ZERO;
        watchdog.watch(exchange, call.timeout(), allowance, !call.path().equals(PeerCall.PING));
        return call.cancellation().onCancel(() -> exchange.abort(new InterruptedIOException("the call was cancelled")));
    }

    private boolean answersPing(Address peer) {
        try {
            return call(ping(peer, PING_TIMEOUT, new Cancellation()), (headers, body) -> true);
        } catch (TarnException silent) {
            return false;
        }
    }

    private static PeerCall ping(Address peer, Duration timeout, Cancellation cancellation) {
        return new PeerCall(peer, PeerCall.PING, PeerCall.NODE, Map.of(), out -> {}, timeout, cancellation);
    }
}
