package tarn.api.function;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.Vector;

/**
 * The running state of one aggregate, for every group. One thread uses it at a time. It must skip the rows whose first
 * argument is null, because that is how {@code FILTER} leaves rows out.
 */
@ConsumerType
public interface Accumulator {
    /** Grows the state to hold this many groups. */
    void resize(int groups);

    /** Adds each row in {@code [from, to)} to the group {@code groups[row]}. */
    void add(int[] groups, List<Vector> inputs, int from, int to);

    /** Adds rows that all belong to one group. May overwrite {@code scratch} in {@code [from, to)}. */
    default void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Arrays.fill(scratch, from, to, group);
        add(scratch, inputs, from, to);
    }

    /** Merges partial states. The default suits a state that is one of the input rows, as that of a minimum is. */
    default void merge(int[] groups, List<Vector> state, int rows) {
        add(groups, state, 0, rows);
    }

    /** The partial state of a range of groups. */
    List<Vector> state(int from, int to);

    /** Pushes the additional partial rows of groups whose state does not fit in one row. */
    default void pushExtraStates(PartialStateSink sink) {}

    /** The values of a range of groups. More rows may be added afterwards, as they are in a window. */
    Vector result(int from, int to);

    /**
     * An empty state that rows can also leave, or null if there is none. Without one, a window merges partial states
     * for each frame, which is slow only if a state grows with its rows.
     */
    default @Nullable MovingAccumulator newMovingAccumulator() {
        return null;
    }

    /** Receives partial states, with the group id of each row. */
    interface PartialStateSink {
        void accept(int[] groups, List<Vector> state, int rows);
    }
}
