package tarn.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import tarn.api.command.Output;
import tarn.api.http.HttpListeners;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;

/** The JDK's HTTP server on loopback, as a second opinion on what the client writes and reads. */
final class FakePeer implements AutoCloseable {
    static final HttpListeners KEYLESS = listeners(Optional.empty(), () -> "");

    static HttpListeners listeners(Optional<HttpListeners.NetworkKey> key, Supplier<String> proof) {
        return new HttpListeners() {
            @Override
            public Optional<Address> peer() {
                return Optional.empty();
            }

            @Override
            public Optional<Address> rest() {
                return Optional.empty();
            }

            @Override
            public Optional<NetworkKey> networkKey() {
                return key;
            }

            @Override
            public String proofFor(Address peer) {
                return proof.get();
            }
        };
    }

    final AtomicInteger pings = new AtomicInteger();
    final Set<Integer> clientPorts = ConcurrentHashMap.newKeySet();

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    FakePeer(int port, HttpHandler handler) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.setExecutor(threads);
        server.createContext(PeerCall.PING, exchange -> {
            pings.incrementAndGet();
            reply(exchange, 200, Output.TEXT, "");
        });
        server.createContext("/", exchange -> {
            clientPorts.add(exchange.getRemoteAddress().getPort());
            handler.handle(exchange);
        });
        server.start();
    }

    static void reply(HttpExchange exchange, int status, String type, String text) throws IOException {
        exchange.getRequestBody().readAllBytes();
        byte[] body = text.getBytes(UTF_8);
        exchange.getResponseHeaders().add("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
        exchange.close();
    }

    /** A port that the system accepts connections on and nothing reads, as a frozen process's is. */
    static ServerSocket frozen() throws IOException {
        return new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    }

    static Address address(ServerSocket socket) {
        return new Address("127.0.0.1", socket.getLocalPort());
    }

    Address address() {
        return new Address("127.0.0.1", server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
