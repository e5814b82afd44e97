package tarn.http.request;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.monitor.RequestObserver;
import tarn.api.net.PeerCall;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.http.port.ListenerConfig;
import tarn.http.port.ListenerConnector;

/**
 * Jetty's handler for both ports. It admits, authenticates and routes each request, and reports its failure. It also
 * cancels requests whose client has hung up or whose time-out has passed.
 */
public final class HttpRequestHandler extends Handler.Abstract {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);

    private final Switchboard switchboard;
    private final RequestAuthenticator authenticator;
    private final RequestRouter router;
    private final long bodyLimit;
    private final int capacity;
    private final RequestSlots restSlots;
    private final RequestSlots peerSlots;

    public HttpRequestHandler(
            Launch launch, Switchboard switchboard, RequestAuthenticator authenticator, RequestRouter router) {
        this.switchboard = switchboard;
        this.authenticator = authenticator;
        this.router = router;
        this.bodyLimit = launch.limits().bodyBytes();
        this.capacity = launch.requestLimit();
        this.restSlots = new RequestSlots(capacity);
        this.peerSlots = new RequestSlots(capacity);
    }

    /** How many requests each listener serves at once. */
    public int capacity() {
        return capacity;
    }

    /** The sockets that have a request in flight. */
    public List<EndPoint> busySockets() {
        return inFlight().stream().map(JettyExchange::socket).toList();
    }

    private List<JettyExchange> inFlight() {
        return Stream.concat(restSlots.inFlight(), peerSlots.inFlight()).toList();
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        ListenerConfig listener =
                ((ListenerConnector) request.getConnectionMetaData().getConnector()).config();
        JettyExchange exchange = new JettyExchange(request, response, listener, bodyLimit);
        // Work may outlast the idle time-out, which still ends a read or a write that is stuck.
        request.addIdleTimeoutListener(idle -> false);
        try {
            admit(exchange);
            exchange.complete(callback);
        } catch (IOException | RuntimeException unanswerable) {
            exchange.abort(callback, unanswerable);
        }
        if (!listener.peer()) {
            for (RequestObserver observer : switchboard.all(RequestObserver.class)) {
                observer.finished(exchange.kind(), exchange.status(), exchange.nanosSinceArrival());
            }
        }
        return true;
    }

    @Override
    protected void doStart() throws Exception {
        super.doStart();
        scheduleWatch();
    }

    /** Gives the requests in flight a moment to finish, and cancels the rest. */
    public void drain(Duration timeout) throws InterruptedException {
        restSlots.awaitIdle(timeout);
        peerSlots.awaitIdle(timeout);
        TarnException closing = HttpErrors.listenerClosing();
        inFlight().forEach(exchange -> exchange.cancellation().cancel(closing));
    }

    private void admit(JettyExchange exchange) throws IOException {
        boolean peer = exchange.listener().peer();
        if (peer && exchange.path().equals(PeerCall.PING)) {
            // A ping takes no slot, so that a busy peer is not taken for a frozen one.
            exchange.finish();
            return;
        }
        if (HealthProbes.isProbe(exchange)) {
            // A probe takes no slot, or a supervisor would kill a node for being busy.
            serve(exchange);
            return;
        }
        RequestSlots slots = peer ? peerSlots : restSlots;
        if (!slots.tryAcquire(exchange)) {
            String message = "The node is already serving %d requests. Try again, or raise tarn.limit.requests.";
            HttpErrors.send(exchange, new TarnException(ErrorCode.BUSY, message.formatted(capacity)));
            return;
        }
        try {
            serve(exchange);
        } finally {
            slots.release(exchange);
        }
    }

    private void serve(JettyExchange exchange) throws IOException {
        try {
            exchange.setCaller(authenticator.authenticate(exchange));
            router.serve(exchange);
            exchange.finish();
        } catch (IOException | RuntimeException | VirtualMachineError | LinkageError failure) {
            TarnException error = HttpErrors.toTarnException(failure);
            if (exchange.isCommitted()) {
                throw error;
            }
            HttpErrors.send(exchange, error);
        }
    }

    private void scheduleWatch() {
        getServer().getScheduler().schedule(this::cancelAbandonedRequests, WATCH_INTERVAL);
    }

    private void cancelAbandonedRequests() {
        scheduleWatch();
        for (JettyExchange exchange : inFlight()) {
            long age = exchange.nanosSinceArrival();
            int timeout = exchange.listener().timeoutSeconds();
            if (age > WATCH_INTERVAL.toNanos() && exchange.clientHungUp()) {
                exchange.cancellation().cancel(JettyExchange.hangUpError(null));
            } else if (timeout > 0 && age > TimeUnit.SECONDS.toNanos(timeout) && awaitsCommand(exchange)) {
                String message =
                        "No reply within the REST timeout of %d s. Ask for less, or raise it with: run rest server";
                exchange.cancellation().cancel(new TarnException(ErrorCode.CANCELLED, message.formatted(timeout)));
            }
        }
    }

    private static boolean awaitsCommand(JettyExchange exchange) {
        return !exchange.isCommitted()
                && (exchange.kind().equals("sql") || exchange.kind().equals("command"));
    }
}
