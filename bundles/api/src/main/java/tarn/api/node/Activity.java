package tarn.api.node;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: reports background work to {@code get processes}, {@code get status} and {@code /health}. */
@ConsumerType
public interface Activity {
    List<State> states();

    /** What must still happen before the node is ready; empty once it is. */
    default Optional<String> waitingFor() {
        return Optional.empty();
    }

    /** The problems that prevent a started node from doing its role's work. {@code /health} asks, so be quick. */
    default List<String> problems() {
        return List.of();
    }

    /** A line of {@code get processes}, under AnyLog's name for it: REST, TCP, Operator, Blockchain Sync and so on. */
    record State(String name, boolean running, String details) {}
}
