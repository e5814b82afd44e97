package tarn.columns.aggregate;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.columns.memory.MemoryBudget;

/** The state of one aggregate, for every group. Its inputs are the aggregate's order, if it has one, and its argument. */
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
            case MIN, MAX ->
                type.text()
                        ? new FirstLastAccumulator(type, false, kind == Aggregate.Kind.MAX, memory)
                        : new MinMaxAccumulator(type, kind == Aggregate.Kind.MAX, memory);
            case FIRST, LAST -> new FirstLastAccumulator(type, true, kind == Aggregate.Kind.LAST, memory);
            case SUM, AVG -> new SumAccumulator(aggregate.resultType(), kind == Aggregate.Kind.AVG, memory);
            case STDDEV -> new StddevAccumulator(memory);
        };
    }

    /** Makes room for this many groups. */
    abstract void resize(int groups);

    /** Adds rows, each to the group at the same place in {@code groups}. */
    abstract void add(int[] groups, List<Vector> inputs, int from, int to);

    /** Adds rows that are all in one group. It may use that stretch of {@code scratch}. */
    void addRun(int group, List<Vector> inputs, int from, int to, int[] scratch) {
        Arrays.fill(scratch, from, to, group);
        add(scratch, inputs, from, to);
    }

    /** Adds partial states. Where a state is simply the best input, that is the same as adding rows. */
    void merge(int[] groups, List<Vector> state, int rows) {
        add(groups, state, 0, rows);
    }

    /** The partial state of a range of groups. */
    abstract List<Vector> state(int from, int to);

    /** Gives the partial rows that groups need beyond their first. */
    void pushExtraStates(PartialStateSink sink) {}

    /** The final values of a range of groups. */
    abstract Vector result(int from, int to);

    /** Takes partial states, and the group of each. */
    interface PartialStateSink {
        void accept(int[] groups, List<Vector> state, int rows);
    }
}
