package tarn.http;

import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;

/** Jetty, set up for this node. Its ports open and close while it runs. */
final class WebServer {
    /** Beyond the requests admitted: acceptors, selectors, pings and refusals. */
    private static final int SPARE_THREADS = 32;

    private static final int SPARE_CONNECTIONS = 16;
    private static final int MIN_THREADS = 8;
    private static final int REBIND_ATTEMPTS = 20;

    private final QueuedThreadPool threads;
    private final Server server;
    private final Reception reception;
    private final HttpConfiguration http = new HttpConfiguration();
    private final int maxConnections;

    WebServer(Launch launch, Reception reception) {
        this.reception = reception;
        this.maxConnections = (int) launch.number("limit.connections", 4_096);
        threads = new QueuedThreadPool(2 * reception.capacity() + SPARE_THREADS, MIN_THREADS, 30_000);
        threads.setName("tarn-http");
        threads.setMaxEvictCount(reception.capacity());
        threads.setStopTimeout(2_000);
        server = new Server(threads);
        server.setHandler(reception);
        int commandLimit = launch.limits().commandBytes();
        server.setErrorHandler(new Failures(commandLimit));
        // In a URL each byte of a command may take three.
        http.setRequestHeaderSize(3 * commandLimit + (16 << 10));
        http.setMaxResponseHeaderSize(64 << 10);
        http.setSendServerVersion(false);
        // The cache would cost each connection some 100 KB.
        http.setHeaderCacheSize(0);
        http.setInputBufferSize(32 << 10);
    }

    /** @param tls null for plain HTTP */
    Port open(PortSetup listener, @Nullable Supplier<SSLContext> tls) {
        Port port = tls == null ? new Port(server, listener, new HttpConnectionFactory(http)) : secure(listener, tls);
        port.addBean(new IdleConnectionEvictor(port, reception, maxConnections));
        // Connections with a request in flight are not evicted, and must not shut out a probe either.
        port.addBean(
                new NetworkConnectionLimit(Math.max(maxConnections, reception.capacity()) + SPARE_CONNECTIONS, port));
        try {
            server.start();
            bind(port);
            server.addConnector(port);
            port.start();
            return port;
        } catch (Exception failure) {
            discard(port);
            Throwable reason = Objects.requireNonNullElse(failure.getCause(), failure);
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "Cannot listen on %s: %s. Choose a free port, and an address of this machine."
                            .formatted(listener.bound(), reason.getMessage()),
                    failure);
        }
    }

    /** Frees the port at once. Requests in flight, such as the one that asked for this, still get their replies. */
    @SuppressWarnings("FutureReturnValueIgnored") // A port that fails to stop here stops with the server.
    void close(Port port) {
        port.shutdown().thenRunAsync(() -> discard(port), threads);
    }

    void keepReady(int count) {
        threads.setMinThreads(Math.min(threads.getMaxThreads(), MIN_THREADS + count));
    }

    void stop() {
        try {
            reception.settle(Duration.ofMillis(500));
        } catch (InterruptedException hurried) {
            Thread.currentThread().interrupt();
        }
        LifeCycle.stop(server);
    }

    private Port secure(PortSetup listener, Supplier<SSLContext> tls) {
        HttpConfiguration https = new HttpConfiguration(http);
        // One certificate serves every name that the node is called by.
        https.addCustomizer(new SecureRequestCustomizer(false));
        HttpConnectionFactory inner = new HttpConnectionFactory(https);
        Supplier<SslConnectionFactory> outer = () -> {
            SslContextFactory.Server context = new SslContextFactory.Server();
            context.setSslContext(tls.get());
            context.setNeedClientAuth(listener.peer());
            return new SslConnectionFactory(context, inner.getProtocol());
        };
        return new Port(
                server,
                listener,
                listener.ssl() == Encryption.AUTO
                        ? new DetectorConnectionFactory(new LazyTlsFactory(outer))
                        : outer.get(),
                inner);
    }

    /** A port that was just closed is free only once the thread that was accepting on it has woken. */
    private static void bind(Port port) throws IOException, InterruptedException {
        for (int attempt = 1; !port.isOpen(); attempt++) {
            try {
                port.open();
            } catch (IOException taken) {
                if (attempt == REBIND_ATTEMPTS) {
                    throw taken;
                }
                Thread.sleep(25);
            }
        }
    }

    private void discard(Port port) {
        port.close();
        LifeCycle.stop(port);
        server.removeConnector(port);
    }
}
