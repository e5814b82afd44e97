package tarn.api.node;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: work that goes on in the background, as {@code get processes} and {@code get status} see it. */
@ConsumerType
public interface Activity {
    List<State> states();

    /** What must still happen before the node is ready; empty once it is. */
    default Optional<String> waitingFor() {
        return Optional.empty();
    }

    /** A line of {@code get processes}, under AnyLog's name for it: REST, TCP, Operator, Blockchain Sync and so on. */
    record State(String name, boolean running, String details) {}
}
