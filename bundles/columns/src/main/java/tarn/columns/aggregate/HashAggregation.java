package tarn.columns.aggregate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.hash.GroupIdTable;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.time.TimeBuckets;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorGatherer;
import tarn.columns.vector.VectorOps;

/**
 * Computes GROUP BY and its aggregates. It accepts table rows, partial rows or both, and produces partial rows or final
 * values.
 *
 * <p>Not thread-safe: each thread of a scan has its own instance, and one more merges their partial rows. Closing it
 * returns its memory to the budget.
 */
public final class HashAggregation implements AutoCloseable {
    /** If the runs of rows in one time bucket are shorter than this on average, rows are added one by one. */
    private static final int MIN_MEAN_RUN_LENGTH = 16;

    private final Fragment.Group shape;
    private final List<ColumnType> types;
    private final int[] stateWidths;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final GroupIdTable groupTable;
    private final List<Accumulator> accumulators = new ArrayList<>();
    private final List<List<AggregationInput>> arguments = new ArrayList<>();
    private final List<AggregationInput> keys = new ArrayList<>();
    private final Map<Expr, AggregationInput> inputs = new HashMap<>();
    private final @Nullable TimeBuckets buckets;

    private long checkedBytes;
    private int capacity;
    private int[] groups = {};
    private int[] runEnds = {};
    private int[] runIds = {};

    public HashAggregation(Fragment.Group shape) {
        this.shape = shape;
        types = shape.types();
        stateWidths = new int[shape.aggregates().size()];
        groupTable = new GroupIdTable(shape.keys(), memory);
        Expr leading = shape.keys().isEmpty() ? null : shape.keys().get(groupTable.leadingKey());
        buckets = leading instanceof Expr.Bucket bucket ? TimeBuckets.of(bucket) : null;
        shape.keys().forEach(key -> keys.add(input(key)));
        for (Aggregate aggregate : shape.aggregates()) {
            stateWidths[accumulators.size()] = aggregate.stateTypes().size();
            accumulators.add(Accumulators.of(aggregate, memory));
            arguments.add(argumentsOf(aggregate));
        }
        ensureGroupCapacity();
    }

    private List<AggregationInput> argumentsOf(Aggregate aggregate) {
        Expr argument = aggregate.argument();
        if (aggregate.kind() == Aggregate.Kind.COUNT
                && argument instanceof Expr.Literal literal
                && literal.value() != null) {
            return List.of();
        }
        return Accumulators.inputsOf(aggregate).stream().map(this::input).toList();
    }

    private AggregationInput input(Expr expr) {
        return inputs.computeIfAbsent(expr, AggregationInput::new);
    }

    public long heapBytes() {
        return memory.bytes();
    }

    /** Whether the budget has room for its arrays to grow once more. If not, push its partial rows and start afresh. */
    public boolean hasRoomToGrow() {
        long bytes = memory.bytes();
        if (bytes > checkedBytes && memory.tryGrow(bytes)) {
            memory.shrink(bytes);
            checkedBytes = bytes + bytes / 8;
        }
        return bytes <= checkedBytes;
    }

    public int groupCount() {
        return groupTable.size();
    }

    public void add(Block block) {
        add(block, RowSelection.all(block.rows()));
    }

    /** Adds the selected rows of a table. */
    public void add(Block block, RowSelection selection) {
        int rows = selection.count();
        if (rows == 0) {
            return;
        }
        ensureRowCapacity(rows);
        int runs = assignGroups(block, selection);
        ensureGroupCapacity();
        for (int i = 0; i < accumulators.size(); i++) {
            List<Vector> vectors = new ArrayList<>(2);
            arguments.get(i).forEach(input -> vectors.add(input.read(block, selection)));
            if (runs == 0) {
                accumulators.get(i).add(groups, vectors, 0, rows);
            }
            for (int run = 0; run < runs; run++) {
                accumulators.get(i).addRun(runIds[run], vectors, runStart(run), runEnds[run], groups);
            }
        }
        inputs.values().forEach(AggregationInput::clear);
    }

    /**
     * Returns the number of runs of rows that share a group. If there are no useful runs, it writes each row's group to
     * {@link #groups} and returns 0.
     */
    private int assignGroups(Block block, RowSelection selection) {
        int rows = selection.count();
        if (keys.isEmpty()) {
            runEnds[0] = rows;
            return 1;
        }
        IntFunction<Vector> keyValues = position -> keys.get(position).read(block, selection);
        int runs = buckets == null ? 0 : findRuns(buckets, block, selection);
        if (runs == 0) {
            groupTable.assignGroups(keyValues, rows, groups);
        } else if (keys.size() > 1) {
            for (int run = 0; run < runs; run++) {
                Arrays.fill(groups, runStart(run), runEnds[run], runIds[run]);
            }
            groupTable.refineGroups(keyValues, rows, groups);
            return 0;
        }
        return runs;
    }

    /** Splits the rows into runs of one time bucket and returns their number, or 0 if the runs are too short. */
    private int findRuns(TimeBuckets leading, Block block, RowSelection selection) {
        Expr.Bucket key = (Expr.Bucket) shape.keys().get(groupTable.leadingKey());
        Vector vector = input(key.time()).read(block, selection);
        if (vector.nulls() != null || vector.type() != ColumnType.TIMESTAMP) {
            return 0;
        }
        long[] times = VectorOps.longs(vector);
        int runs = 0;
        for (int at = 0; at < selection.count(); at = runEnds[runs++]) {
            if (runs == runEnds.length) {
                return 0;
            }
            runIds[runs] = groupTable.leadingId(leading.start(times[at]));
            runEnds[runs] = leading.runEnd(times, at, selection.count());
        }
        return runs;
    }

    private int runStart(int run) {
        return run == 0 ? 0 : runEnds[run - 1];
    }

    /** Adds partial rows, laid out as {@link Fragment.Group#types()} says. */
    public void merge(Block partial) {
        int rows = partial.rows();
        List<Vector> vectors = new ArrayList<>(types.size());
        for (ColumnType type : types) {
            vectors.add(VectorOps.convert(partial.vectors().get(vectors.size()), rows, type));
        }
        ensureRowCapacity(rows);
        groupTable.assignGroups(vectors::get, rows, groups);
        ensureGroupCapacity();
        int column = keys.size();
        for (int i = 0; i < accumulators.size(); i++) {
            int width = stateWidths[i];
            accumulators.get(i).merge(groups, vectors.subList(column, column + width), rows);
            column += width;
        }
    }

    /** Pushes partial rows, and returns whether the sink wants more. */
    public boolean pushPartials(BlockSink sink) {
        boolean[] wanted = {pushGroups((accumulator, from, to) -> accumulator.state(from, to), sink)};
        for (int i = 0; i < accumulators.size(); i++) {
            int owner = i;
            accumulators.get(i).pushExtraStates((ids, state, rows) -> {
                wanted[0] = wanted[0] && sink.accept(partialForOneAggregate(owner, ids, state, rows));
            });
        }
        return wanted[0];
    }

    /**
     * Returns all partial rows as one block, in layers of one row per group. The extra states of all aggregates share
     * the later layers, so the row count does not grow with the number of aggregates.
     */
    public Block layeredPartials() {
        int size = groupTable.size();
        List<LayeredPartialStates> states = accumulators.stream()
                .map(accumulator -> new LayeredPartialStates(accumulator, size))
                .toList();
        int rows = size
                * states.stream()
                        .mapToInt(LayeredPartialStates::layerCount)
                        .max()
                        .orElse(1);
        List<Vector> vectors = new ArrayList<>(groupTable.keysOf(
                IntStream.range(0, rows).map(row -> row % size).toArray(), rows));
        states.forEach(state -> vectors.addAll(state.vectors(rows)));
        return BlockOps.of(rows, vectors);
    }

    /**
     * Pushes one row per group, in order of first appearance: the keys, then each aggregate's value. Without keys there
     * is always exactly one row. Returns whether the sink wants more.
     */
    public boolean pushResults(BlockSink sink) {
        return pushGroups((accumulator, from, to) -> List.of(accumulator.result(from, to)), sink);
    }

    @Override
    public void close() {
        memory.close();
    }

    private boolean pushGroups(AccumulatorReader reader, BlockSink sink) {
        for (int from = 0; from < groupTable.size(); from += BlockOps.MAX_ROWS) {
            int to = Math.min(groupTable.size(), from + BlockOps.MAX_ROWS);
            int[] ids = new int[to - from];
            for (int id = from; id < to; id++) {
                ids[id - from] = id;
            }
            List<Vector> vectors = new ArrayList<>(groupTable.keysOf(ids, ids.length));
            for (Accumulator accumulator : accumulators) {
                vectors.addAll(reader.read(accumulator, from, to));
            }
            if (!sink.accept(BlockOps.of(to - from, vectors))) {
                return false;
            }
        }
        return true;
    }

    /** Builds partial rows in which one aggregate has a state and the others are null. */
    private Block partialForOneAggregate(int owner, int[] ids, List<Vector> state, int rows) {
        List<Vector> vectors = new ArrayList<>(keysOf(ids, rows));
        Map<ColumnType, Vector> nullVectors = new HashMap<>();
        for (int i = 0; i < accumulators.size(); i++) {
            if (i == owner) {
                vectors.addAll(state);
            } else {
                for (ColumnType type : shape.aggregates().get(i).stateTypes()) {
                    vectors.add(nullVectors.computeIfAbsent(type, nullType -> Vector.ofNulls(nullType, rows)));
                }
            }
        }
        return BlockOps.of(rows, vectors);
    }

    /** A holistic aggregate sends whole blocks of one group. */
    private List<Vector> keysOf(int[] ids, int rows) {
        if (rows < 2 || !Arrays.equals(ids, 0, rows - 1, ids, 1, rows)) {
            return groupTable.keysOf(ids, rows);
        }
        return groupTable.keysOf(ids, 1).stream()
                .map(key -> VectorOps.constant(key.type(), key.get(0), rows))
                .toList();
    }

    private void ensureRowCapacity(int rows) {
        if (groups.length < rows) {
            groups = new int[rows];
            runEnds = new int[rows / MIN_MEAN_RUN_LENGTH + 1];
            runIds = new int[runEnds.length];
        }
    }

    private void ensureGroupCapacity() {
        if (groupTable.size() > capacity) {
            capacity = Math.max(groupTable.size(), capacity * 3 / 2);
            accumulators.forEach(accumulator -> accumulator.resize(capacity));
        }
    }

    private interface AccumulatorReader {
        List<Vector> read(Accumulator accumulator, int from, int to);
    }

    /** An input expression, evaluated once per block however many aggregates read it. */
    private static final class AggregationInput {
        private final Expr expr;
        private final VectorGatherer gatherer = new VectorGatherer();
        private @Nullable Vector current;

        AggregationInput(Expr expr) {
            this.expr = expr;
        }

        Vector read(Block block, RowSelection selection) {
            if (current == null) {
                current = expr instanceof Expr.Ref && selection.isScattered()
                        ? gatherer.take(ExpressionEvaluator.evaluate(expr, block), selection.rows(), selection.count())
                        : ExpressionEvaluator.evaluate(expr, block, selection);
            }
            return current;
        }

        void clear() {
            current = null;
        }
    }
}
