package tarn.http;

import java.time.Duration;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

/** An open port, which knows how it was set up. */
final class Port extends ServerConnector {
    private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(2);
    private static final int BACKLOG = 1024;

    private volatile PortSetup listener;

    Port(Server server, PortSetup listener, ConnectionFactory... protocols) {
        super(server, 1, 1, protocols);
        this.listener = listener;
        setHost(listener.bound().host());
        setPort(listener.bound().port());
        setIdleTimeout(IDLE_TIMEOUT.toMillis());
        setAcceptQueueSize(BACKLOG);
    }

    /** The connection's own socket, below TLS. */
    static EndPoint socketOf(Connection connection) {
        EndPoint end = connection.getEndPoint();
        return end instanceof EndPoint.Wrapper wrapper ? wrapper.unwrap() : end;
    }

    PortSetup listener() {
        return listener;
    }

    /** Takes on settings that need no other socket. */
    void adjust(PortSetup changed) {
        listener = changed;
    }
}
