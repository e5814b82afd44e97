package tarn.http;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.IdleTimeout;
import tarn.http.port.ListenerConnector;
import tarn.http.request.HttpRequestHandler;

/** Keeps a port to its limit by closing the connection that has been idle longest, so that a new caller gets in. */
final class IdleConnectionEvictor implements Connection.Listener {
    private final ListenerConnector connector;
    private final HttpRequestHandler handler;
    private final int limit;

    IdleConnectionEvictor(ListenerConnector connector, HttpRequestHandler handler, int limit) {
        this.connector = connector;
        this.handler = handler;
        this.limit = limit;
    }

    @Override
    public void onOpened(Connection connection) {
        if (connector.getConnectedEndPoints().size() > limit) {
            evictFor(ListenerConnector.socketOf(connection));
        }
    }

    private void evictFor(EndPoint newSocket) {
        Set<EndPoint> inUse = new HashSet<>(handler.busySockets());
        inUse.add(newSocket);
        List<EndPoint> open = connector.getConnectedEndPoints().stream()
                .filter(EndPoint::isOpen)
                .toList();
        if (open.size() > limit) {
            open.stream()
                    .filter(socket -> !inUse.contains(socket))
                    .max(Comparator.comparingLong(socket -> ((IdleTimeout) socket).getIdleFor()))
                    .ifPresent(EndPoint::close);
        }
    }
}
