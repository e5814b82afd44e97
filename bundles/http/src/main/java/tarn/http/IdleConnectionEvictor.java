package tarn.http;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.IdleTimeout;

/** Keeps a port to its limit by closing the connection that has been idle longest, so that a new caller gets in. */
final class IdleConnectionEvictor implements Connection.Listener {
    private final Port port;
    private final Reception reception;
    private final int limit;

    IdleConnectionEvictor(Port port, Reception reception, int limit) {
        this.port = port;
        this.reception = reception;
        this.limit = limit;
    }

    @Override
    public void onOpened(Connection connection) {
        if (port.getConnectedEndPoints().size() > limit) {
            evictFor(Port.socketOf(connection));
        }
    }

    private void evictFor(EndPoint newcomer) {
        Set<EndPoint> spared = reception.inFlight().stream()
                .map(exchange -> Port.socketOf(exchange.connection()))
                .collect(Collectors.toCollection(HashSet::new));
        spared.add(newcomer);
        List<EndPoint> open =
                port.getConnectedEndPoints().stream().filter(EndPoint::isOpen).toList();
        if (open.size() > limit) {
            open.stream()
                    .filter(socket -> !spared.contains(socket))
                    .max(Comparator.comparingLong(socket -> ((IdleTimeout) socket).getIdleFor()))
                    .ifPresent(EndPoint::close);
        }
    }
}
