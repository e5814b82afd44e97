package tarn.api.function;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.Vector;

/**
 * The state of an aggregate over one frame that moves forward. Like an {@link Accumulator}, it skips null first
 * arguments.
 */
@ConsumerType
public interface MovingAccumulator {
    /** Takes in the rows in {@code [from, to)}. */
    void add(List<Vector> inputs, int from, int to);

    /** Takes out the rows in {@code [from, to)}, which are the oldest that it holds. */
    void remove(List<Vector> inputs, int from, int to);

    /** Notes the value for the rows that it now holds. */
    void record();

    /** The values noted since the last call. */
    Vector results();
}
