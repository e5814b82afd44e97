package tarn.http.port;

import java.time.Duration;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** The Jetty connector of an open port, with its configuration. */
public final class ListenerConnector extends ServerConnector {
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(2);
    private static final int BACKLOG = 1024;

    private volatile ListenerConfig config;

    public ListenerConnector(Server server, ListenerConfig config, ConnectionFactory... protocols) {
        super(server, 1, 1, protocols);
        this.config = config;
        setHost(config.bindAddress().host());
        setPort(config.bindAddress().port());
        setIdleTimeout(IDLE_TIMEOUT.toMillis());
        setAcceptQueueSize(BACKLOG);
    }

    /** The connection's own socket, below TLS. */
    public static EndPoint socketOf(Connection connection) {
        EndPoint end = connection.getEndPoint();
        return end instanceof EndPoint.Wrapper wrapper ? wrapper.unwrap() : end;
    }

    public ListenerConfig config() {
        return config;
    }

    /** Applies a configuration that needs no new socket. */
    public void reconfigure(ListenerConfig changed) {
        config = changed;
    }
}
