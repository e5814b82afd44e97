package tarn.http;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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

/** Sees each request through: admits it, has it served, reports its failure, and watches it meanwhile. */
final class Reception extends Handler.Abstract {
    private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);

    private final Switchboard switchboard;
    private final Access access;
    private final Router router;
    private final long bodyLimit;
    private final int capacity;
    private final RequestSlots restSlots;
    private final RequestSlots peerSlots;

    Reception(Launch launch, Switchboard switchboard, Access access, Router router) {
        this.switchboard = switchboard;
        this.access = access;
        this.router = router;
        this.bodyLimit = launch.limits().bodyBytes();
        this.capacity = launch.requestLimit();
        this.restSlots = new RequestSlots(capacity);
        this.peerSlots = new RequestSlots(capacity);
    }

    /** How many requests each listener serves at once. */
    int capacity() {
        return capacity;
    }

    List<JettyExchange> inFlight() {
        return Stream.concat(restSlots.inFlight(), peerSlots.inFlight()).toList();
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        PortSetup listener = ((Port) request.getConnectionMetaData().getConnector()).listener();
        JettyExchange exchange = new JettyExchange(request, response, listener, bodyLimit);
        // Work may outlast the idle time-out, which still ends a read or a write that is stuck.
        request.addIdleTimeoutListener(idle -> false);
        try {
            answer(exchange);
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
        watchLater();
    }

    /** Gives the requests in flight a moment to finish, and cancels the rest. */
    void settle(Duration patience) throws InterruptedException {
        restSlots.awaitIdle(patience);
        peerSlots.awaitIdle(patience);
        TarnException closing = new TarnException(ErrorCode.BUSY, "The listener is closing. Try again.");
        inFlight().forEach(exchange -> exchange.cancellation().cancel(closing));
    }

    private void answer(JettyExchange exchange) throws IOException {
        boolean peer = exchange.listener().peer();
        if (peer && exchange.path().equals(PeerCall.PING)) {
            // Takes no place: a peer that is full is still not frozen.
            exchange.finish();
            return;
        }
        if (HealthProbes.isProbe(exchange)) {
            // Takes none either, or a supervisor would kill a node for being busy.
            serve(exchange);
            return;
        }
        RequestSlots slots = peer ? peerSlots : restSlots;
        if (!slots.enter(exchange)) {
            String full = "The node is already serving %d requests. Try again, or raise tarn.limit.requests.";
            Failures.send(exchange, new TarnException(ErrorCode.BUSY, full.formatted(capacity)));
            return;
        }
        try {
            serve(exchange);
        } finally {
            slots.leave(exchange);
        }
    }

    private void serve(JettyExchange exchange) throws IOException {
        try {
            exchange.identify(access.identify(exchange));
            router.serve(exchange);
            exchange.finish();
        } catch (IOException | RuntimeException | VirtualMachineError | LinkageError failure) {
            TarnException explained = Failures.explain(failure);
            if (exchange.replyBegun()) {
                throw explained;
            }
            Failures.send(exchange, explained);
        }
    }

    private void watchLater() {
        getServer().getScheduler().schedule(this::watch, WATCH_INTERVAL);
    }

    private void watch() {
        watchLater();
        for (JettyExchange exchange : inFlight()) {
            long age = exchange.nanosSinceArrival();
            int timeout = exchange.listener().timeoutSeconds();
            if (age > WATCH_INTERVAL.toNanos() && exchange.clientHungUp()) {
                exchange.cancellation().cancel(JettyExchange.hungUp(null));
            } else if (timeout > 0 && age > TimeUnit.SECONDS.toNanos(timeout) && awaitsCommand(exchange)) {
                String late =
                        "No reply within the REST timeout of %d s. Ask for less, or raise it with: run rest server";
                exchange.cancellation().cancel(new TarnException(ErrorCode.CANCELLED, late.formatted(timeout)));
            }
        }
    }

    private static boolean awaitsCommand(JettyExchange exchange) {
        return !exchange.replyBegun()
                && (exchange.kind().equals("sql") || exchange.kind().equals("command"));
    }
}
