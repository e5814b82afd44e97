package tarn.http;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.access.AuditLog;
import tarn.api.command.Dispatcher;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Route;
import tarn.api.net.PeerCall;
import tarn.api.node.Health;
import tarn.api.wiring.Switchboard;

/** Chooses who serves a request: an endpoint, the health check or the dispatcher. */
final class Router {
    private static final String INGEST_BUNDLE = "tarn.ingest.rest";

    /** What an administrator needs in order to learn why a node is not ready. */
    private static final Pattern DIAGNOSTIC = Pattern.compile("(?is)\\s*get\\s+(processes|error\\s+log)\\b.*");

    private record Entry(Route route, Endpoint endpoint) {}

    private record Table(List<Endpoint> source, List<Entry> entries) {}

    private final Switchboard switchboard;
    private final Dispatcher dispatcher;
    private final CommandForms forms;
    private final HealthProbes probes;
    private final RouteGuard guard;
    private volatile Table table = new Table(List.of(), List.of());
    private volatile boolean started;

    Router(Switchboard switchboard, Dispatcher dispatcher, Health health, AuditLog audit, int commandLimit) {
        this.guard = new RouteGuard(audit);
        this.probes = new HealthProbes(health);
        this.switchboard = switchboard;
        this.dispatcher = dispatcher;
        this.forms = new CommandForms(commandLimit);
    }

    void serve(JettyExchange exchange) throws IOException {
        try {
            route(exchange);
        } catch (TarnException failure) {
            // Bundles leave one by one as the node stops, which is not the caller's mistake.
            if ((failure.code() == ErrorCode.NOT_AVAILABLE || failure.code() == ErrorCode.NOT_FOUND)
                    && switchboard.stopping()) {
                throw new TarnException(ErrorCode.BUSY, "The node is stopping. Try again when it is back.", failure);
            }
            throw RouteGuard.toldTo(exchange.caller(), failure);
        }
    }

    private void route(JettyExchange exchange) throws IOException {
        String path = exchange.path();
        boolean peer = exchange.listener().peer();
        boolean commandLike = !peer && path.equals("/") && CommandForms.METHODS.contains(exchange.method());
        Entry entry = commandLike && CommandForms.namesCommand(exchange) ? null : find(exchange, peer, path);
        if (entry != null) {
            // Peers are served from the start, since nodes need each other to become ready.
            if (!peer) {
                exchange.classify(exchange.method().equals("PUT") ? "put" : "other");
                requireStarted();
            }
            guard.serve(entry.route(), entry.endpoint(), exchange);
        } else if (commandLike) {
            Request request = forms.read(exchange);
            exchange.classify(kindOf(request.line()));
            if (!started && !(DIAGNOSTIC.matcher(request.line()).matches() && switchboard.provides(Dispatcher.class))) {
                requireStarted();
            }
            dispatcher.run(request);
        } else if (HealthProbes.isProbe(exchange)) {
            probe(exchange);
        } else {
            requireStarted();
            throw unserved(exchange);
        }
    }

    private void probe(JettyExchange exchange) throws IOException {
        try {
            requireStarted();
        } catch (TarnException notReady) {
            probes.answerStarting(exchange, notReady);
            return;
        }
        probes.answerStarted(exchange);
    }

    private void requireStarted() {
        if (!started) {
            waitingFor().ifPresent(what -> {
                throw notReady(what);
            });
            started = true;
        }
    }

    private Optional<String> waitingFor() {
        return switchboard.provides(Dispatcher.class) ? dispatcher.waitingFor() : Optional.of("the bundle tarn.node");
    }

    private @Nullable Entry find(JettyExchange exchange, boolean peer, String path) {
        String method = exchange.method().equals("HEAD") ? "GET" : exchange.method();
        for (Entry entry : entries()) {
            Route route = entry.route();
            if (route.peer() == peer && route.method().equals(method) && matches(route, path, exchange)) {
                return entry;
            }
        }
        return null;
    }

    @SuppressWarnings("ReferenceEquality") // The switchboard returns the same list until a provider changes.
    private List<Entry> entries() {
        List<Endpoint> endpoints = switchboard.all(Endpoint.class);
        Table known = table;
        if (known.source() != endpoints) {
            Comparator<Route> specific = Comparator.<Route>comparingInt(
                            route -> -stem(route).length())
                    .thenComparing(route -> route.path().endsWith("*"))
                    .thenComparing(route -> route.header().isEmpty());
            known = new Table(
                    endpoints,
                    endpoints.stream()
                            .flatMap(endpoint -> endpoint.routes().stream().map(route -> new Entry(route, endpoint)))
                            .sorted(Comparator.comparing(Entry::route, specific))
                            .toList());
            table = known;
        }
        return known.entries();
    }

    private static boolean matches(Route route, String path, JettyExchange exchange) {
        if (!(route.path().endsWith("*") ? path.startsWith(stem(route)) : path.equals(route.path()))) {
            return false;
        }
        String value = route.header().isEmpty() ? "" : exchange.rawHeader(route.header());
        return value != null && value.contains(route.headerPart());
    }

    private static String stem(Route route) {
        return route.path().replace("*", "");
    }

    private static String kindOf(String line) {
        if (line.regionMatches(true, 0, "sql ", 0, 4)) {
            return "sql";
        }
        return line.equalsIgnoreCase("data") ? "data" : "command";
    }

    private static TarnException notReady(String waitingFor) {
        return new TarnException(
                ErrorCode.BUSY, "The node is not ready: it is waiting for " + waitingFor + ". Try again.");
    }

    private static TarnException unserved(JettyExchange exchange) {
        String request = exchange.method() + " " + exchange.path();
        if (exchange.listener().peer()) {
            return new TarnException(
                    ErrorCode.NOT_FOUND,
                    "Nothing on this peer port serves " + request + ": the node's role lacks the bundle for it."
                            + " Clients call the REST port.");
        }
        if (exchange.rawHeader(PeerCall.CALLER) != null) {
            return new TarnException(
                    ErrorCode.BAD_OPTION,
                    "That is the node's REST port. Name its TCP port, which 'get connections' shows.");
        }
        if (exchange.method().equals("PUT")) {
            return new TarnException(
                    ErrorCode.NOT_AVAILABLE,
                    "This node takes no rows: PUT is provided by the bundle " + INGEST_BUNDLE
                            + ", which it does not run. Send them to an operator or a publisher.");
        }
        return new TarnException(
                exchange.path().equals("/") ? ErrorCode.WRONG_METHOD : ErrorCode.NOT_FOUND,
                "Nothing serves " + request + ". Send commands to / by GET or POST, and rows by PUT.");
    }
}
