package tarn.network;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.eclipse.jetty.client.ContentDecoder;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.transport.HttpClientTransportOverHTTP;
import org.eclipse.jetty.http.HttpCookieStore;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.io.ArrayByteBufferPool;
import org.eclipse.jetty.io.ClientConnector;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.Transport;
import org.eclipse.jetty.io.ssl.SslClientConnectionFactory;
import org.eclipse.jetty.util.Promise;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.Invocable;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.util.thread.ScheduledExecutorScheduler;
import tarn.api.http.HttpListeners;

/** Jetty's HTTP client, set up for peers: no redirects, cookies, compression or time-outs of its own on a call. */
final class JettyTransport implements AutoCloseable {
    /** Well below the time after which a peer closes an idle connection. */
    private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(45);

    /** About when the kernel gives up. The {@link PeerWatchdog} applies each call's own time-out. */
    private static final Duration CONNECT_TIMEOUT = Duration.ofMinutes(2);

    /** High enough that no call or ping is queued. The number of calling threads is the real limit. */
    private static final int MAX_CALLS_PER_PEER = 4_096;

    /** Sized for many slow DNS lookups at once. */
    private static final int MAX_THREADS = 64;

    private static final int BUFFER_BYTES = 32 << 10;
    private static final int MAX_HEADER_BYTES = 128 << 10;
    private static final int MAX_POOLED_BYTES = 1 << 20;
    private static final String SSL_CONTEXT_KEY = SSLContext.class.getName();

    private final HttpListeners listeners;
    private final boolean encrypted;
    private final QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 2, 10_000, 0, null, null);

    /** Takes its thread from Jetty's pool, whose threads keep no reference to the bundle that made the first call. */
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, threads);

    private final HttpClient client;

    JettyTransport(HttpListeners listeners) {
        this.listeners = listeners;
        encrypted = listeners.networkKey().isPresent();
        threads.setName("tarn-peer");
        threads.setDaemon(true);
        threads.setStopTimeout(2_000);
        timer.setRemoveOnCancelPolicy(true);

        ClientConnector connector = new ClientConnector();
        connector.setSelectors(1);
        connector.setExecutor(threads);
        connector.setScheduler(new ScheduledExecutorScheduler(timer));
        connector.setByteBufferPool(
                new ArrayByteBufferPool(0, 2_048, BUFFER_BYTES, -1, MAX_POOLED_BYTES, MAX_POOLED_BYTES));
        connector.setSslContextFactory(new NetworkKeyEngineFactory());
        HttpClientTransportOverHTTP transport = new HttpClientTransportOverHTTP(connector);
        // The listeners only wake the calling thread, so the selector's thread can run them.
        transport.setInvocationType(Invocable.InvocationType.NON_BLOCKING);
        // The cache would cost each connection some 100 KB.
        transport.setHeaderCacheSize(0);
        client = new HttpClient(transport);
        configure();
        LifeCycle.start(client);
        // Starting installs handlers that would answer a redirect or a 401 with another request.
        client.getProtocolHandlers().clear();
        client.getContentDecoderFactories().clear();
    }

    private void configure() {
        client.setSocketAddressResolver(
                (host, port, context, promise) -> threads.execute(() -> resolve(context, promise)));
        client.setConnectTimeout(CONNECT_TIMEOUT.toMillis());
        client.setIdleTimeout(IDLE_TIMEOUT.toMillis());
        client.setDestinationIdleTimeout(IDLE_TIMEOUT.toMillis());
        client.setMaxConnectionsPerDestination(MAX_CALLS_PER_PEER);
        client.setMaxRequestsQueuedPerDestination(MAX_CALLS_PER_PEER);
        client.setResponseBufferSize(BUFFER_BYTES);
        client.setMaxRequestHeadersSize(MAX_HEADER_BYTES);
        client.setMaxResponseHeadersSize(MAX_HEADER_BYTES);
        client.setFollowRedirects(false);
        client.setHttpCookieStore(new HttpCookieStore.Empty());
        client.setUserAgentField(null);
        client.setDefaultRequestContentType(null);
        // Without any decoder, starting would look for Jetty's compression bundles, which a node does not have.
        client.getContentDecoderFactories().put(new ContentDecoder.Factory("identity") {
            @Override
            public Content.Source newDecoderContentSource(Content.Source source) {
                return source;
            }
        });
    }

    Request newPost(PeerConnectionGroup route, String path) {
        return client.newRequest(route.peer().host(), route.peer().port())
                .scheme(encrypted ? "https" : "http")
                .transport(route)
                .method(HttpMethod.POST)
                .path(path)
                .idleTimeout(0, TimeUnit.SECONDS)
                // A peer takes any other Host for a sign that a browser was tricked into calling it.
                .headers(headers -> headers.put(HttpHeader.HOST, "localhost"));
    }

    @Override
    public void close() {
        try {
            LifeCycle.stop(client);
        } finally {
            timer.shutdownNow();
        }
    }

    private void resolve(Map<String, Object> context, Promise<List<InetSocketAddress>> promise) {
        try {
            PeerConnectionGroup route =
                    (PeerConnectionGroup) Objects.requireNonNull(context.get(Transport.CONTEXT_KEY));
            listeners.networkKey().ifPresent(key -> context.put(SSL_CONTEXT_KEY, key.context()));
            promise.succeeded(List.of(route.prepareConnection(listeners)));
        } catch (IOException | RuntimeException | OutOfMemoryError failure) {
            promise.failed(failure);
        }
    }

    /**
     * Takes each connection's TLS context from {@link #resolve}, because the HTTP bundle owns it and can be replaced. A
     * peer is known by the network's certificate, so its host name is not checked.
     */
    private static final class NetworkKeyEngineFactory extends SslContextFactory.Client
            implements SslClientConnectionFactory.SslEngineFactory {
        @Override
        public SSLEngine newSslEngine(String host, int port, Map<String, Object> context) {
            return ((SSLContext) Objects.requireNonNull(context.get(SSL_CONTEXT_KEY))).createSSLEngine(host, port);
        }

        @Override
        protected void doStart() {
            // Jetty would load the JDK's trust store, which costs time and memory and must not be trusted here.
        }
    }
}
