package tarn.columns.aggregate;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.ScalarValues;

/**
 * The running state of one aggregate function, for every group. Its input vectors are the {@link Aggregate#inputs}.
 */
abstract class AggregateAccumulator {
    final MemoryBudget.Reservation memory;

    AggregateAccumulator(MemoryBudget.Reservation memory) {
        this.memory = memory;
    }

    static AggregateAccumulator of(Aggregate aggregate, MemoryBudget.Reservation memory) {
        ColumnType type = aggregate.argument().type();
        Aggregate.Kind kind = aggregate.kind();
        return switch (kind) {
            case COUNT -> new CountAccumulator(memory);
            case COUNT_DISTINCT -> new DistinctCountAccumulator(type, memory);
            case MIN, MAX, LOWER_BOUND, UPPER_BOUND -> {
                boolean isMax = kind == Aggregate.Kind.MAX || kind == Aggregate.Kind.UPPER_BOUND;
                boolean byCodePoint = kind == Aggregate.Kind.LOWER_BOUND || kind == Aggregate.Kind.UPPER_BOUND;
                yield type.text()
                        ? new TextMinMaxAccumulator(type, isMax, byCodePoint, memory)
                        : new MinMaxAccumulator(type, isMax, memory);
            }
            case FIRST, LAST -> new FirstLastAccumulator(aggregate, memory);
            case SUM, AVG -> new SumAccumulator(aggregate.resultType(), kind == Aggregate.Kind.AVG, memory);
            case STDDEV -> new StddevAccumulator(memory);
        };
    }

    /** Grows the state arrays to hold this many groups. */
    abstract void resize(int groups);

    /** Adds each row in {@code [from, to)} to the group {@code groups[row]}. */
    abstract void add(int[] groups, List<Vector> inputs, int from, int to);

    /** Adds rows that all belong to one group. May overwrite {@code scratch} in {@code [from, to)}. */
    void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Arrays.fill(scratch, from, to, group);
        add(scratch, inputs, from, to);
    }

    /** Merges partial states. The default suits a state that is one of the input rows, as that of MIN is. */
    void merge(int[] groups, List<Vector> state, int rows) {
        add(groups, state, 0, rows);
    }

    /** Replaces a group's text, which is null at first, and accounts for its memory. */
    final void storeText(@Nullable String[] texts, int group, String text) {
        String old = texts[group];
        memory.grow(ScalarValues.heapBytes(text));
        memory.shrink(old == null ? 0 : ScalarValues.heapBytes(old));
        texts[group] = text;
    }

    /** The partial state of a range of groups. */
    abstract List<Vector> state(int from, int to);

    /** Pushes the additional partial rows of groups whose state does not fit in one row. */
    void pushExtraStates(PartialStateSink sink) {}

    /** The final values of a range of groups. */
    abstract Vector result(int from, int to);

    /** Receives partial states, with the group id of each row. */
    interface PartialStateSink {
        void accept(int[] groups, List<Vector> state, int rows);
    }
}
