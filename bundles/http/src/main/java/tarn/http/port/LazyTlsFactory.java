package tarn.http.port;

import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.component.LifeCycle;
import org.jspecify.annotations.Nullable;

/** Recognises TLS by a connection's first byte. It sets TLS up at first use, since many nodes never need it. */
public final class LazyTlsFactory extends AbstractConnectionFactory implements ConnectionFactory.Detecting {
    /** The first byte of a TLS handshake, with which no HTTP request begins. */
    private static final byte HANDSHAKE = 0x16;

    private final Supplier<SslConnectionFactory> factorySupplier;
    private @Nullable SslConnectionFactory tls;

    public LazyTlsFactory(Supplier<SslConnectionFactory> factorySupplier) {
        super("SSL");
        this.factorySupplier = factorySupplier;
    }

    @Override
    public Detection detect(ByteBuffer first) {
        if (!first.hasRemaining()) {
            return Detection.NEED_MORE_BYTES;
        }
        return first.get(first.position()) == HANDSHAKE ? Detection.RECOGNIZED : Detection.NOT_RECOGNIZED;
    }

    @Override
    public Connection newConnection(Connector connector, EndPoint endPoint) {
        return startedFactory().newConnection(connector, endPoint);
    }

    private synchronized SslConnectionFactory startedFactory() {
        if (tls == null) {
            SslConnectionFactory created = factorySupplier.get();
            LifeCycle.start(created);
            addManaged(created);
            tls = created;
        }
        return tls;
    }
}
