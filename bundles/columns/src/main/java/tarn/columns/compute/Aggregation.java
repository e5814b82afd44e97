package tarn.columns.compute;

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
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.time.Buckets;

/**
 * Groups and aggregates. It takes rows, partial rows or both, and gives partial rows or final values. It is for one thread:
 * each thread of a scan has its own, and one more merges their partial rows. Closing it returns its memory to the budget.
 */
public final class Aggregation implements AutoCloseable {
    /** Runs of one bucket that are shorter than this on average are added row by row. */
    private static final int WORTHWHILE_RUN = 16;

    private final Fragment.Group shape;
    private final List<ColumnType> types;
    private final int[] stateWidths;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final GroupIndex index;
    private final List<Accumulator> accumulators = new ArrayList<>();
    private final List<List<Input>> arguments = new ArrayList<>();
    private final List<Input> keys = new ArrayList<>();
    private final Map<Expr, Input> inputs = new HashMap<>();
    private final @Nullable Buckets buckets;

    private int capacity;
    private int[] groups = {};
    private int[] runEnds = {};
    private int[] runIds = {};

    public Aggregation(Fragment.Group shape) {
        this.shape = shape;
        types = shape.types();
        stateWidths = new int[shape.aggregates().size()];
        index = new GroupIndex(shape.keys(), memory);
        Expr leading = shape.keys().isEmpty() ? null : shape.keys().get(index.leadingKey());
        buckets = leading instanceof Expr.Bucket bucket ? Buckets.of(bucket) : null;
        shape.keys().forEach(key -> keys.add(input(key)));
        for (Aggregate aggregate : shape.aggregates()) {
            stateWidths[accumulators.size()] = aggregate.stateTypes().size();
            accumulators.add(Accumulator.of(aggregate, memory));
            arguments.add(argumentsOf(aggregate));
        }
        makeRoomForGroups();
    }

    private List<Input> argumentsOf(Aggregate aggregate) {
        Expr argument = aggregate.argument();
        if (aggregate.kind() == Aggregate.Kind.COUNT
                && argument instanceof Expr.Literal literal
                && literal.value() != null) {
            return List.of();
        }
        boolean summed = aggregate.kind() == Aggregate.Kind.SUM || aggregate.kind() == Aggregate.Kind.AVG;
        if (aggregate.kind() == Aggregate.Kind.STDDEV
                || (summed && argument.type().text())) {
            argument = new Expr.Call(Op.CONVERT, ColumnType.FLOAT, List.of(argument));
        }
        Expr order = aggregate.order();
        return order == null ? List.of(input(argument)) : List.of(input(order), input(argument));
    }

    private Input input(Expr expr) {
        return inputs.computeIfAbsent(expr, Input::new);
    }

    /** The heap that this holds. */
    public long bytes() {
        return memory.bytes();
    }

    public int groups() {
        return index.size();
    }

    public void add(Block block) {
        add(block, Selection.all(block.rows()));
    }

    /** Adds the selected rows of a table. */
    public void add(Block block, Selection selection) {
        int rows = selection.count();
        if (rows == 0) {
            return;
        }
        makeRoomForRows(rows);
        int runs = group(block, selection);
        makeRoomForGroups();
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
        inputs.values().forEach(Input::forget);
    }

    /** Either finds runs of rows that share a group and returns how many, or writes each row's group and returns 0. */
    private int group(Block block, Selection selection) {
        int rows = selection.count();
        if (keys.isEmpty()) {
            runEnds[0] = rows;
            return 1;
        }
        IntFunction<Vector> keyValues = position -> keys.get(position).read(block, selection);
        int runs = buckets == null ? 0 : findRuns(buckets, block, selection);
        if (runs == 0) {
            index.identify(keyValues, rows, groups);
        } else if (keys.size() > 1) {
            for (int run = 0; run < runs; run++) {
                Arrays.fill(groups, runStart(run), runEnds[run], runIds[run]);
            }
            index.refine(keyValues, rows, groups);
            return 0;
        }
        return runs;
    }

    /** Returns 0 if the rows do not come in long runs of one bucket. */
    private int findRuns(Buckets leading, Block block, Selection selection) {
        Expr.Bucket key = (Expr.Bucket) shape.keys().get(index.leadingKey());
        Vector vector = input(key.time()).read(block, selection);
        if (vector.nulls() != null || vector.type() != ColumnType.TIMESTAMP) {
            return 0;
        }
        long[] times = Vectors.longs(vector);
        int runs = 0;
        for (int at = 0; at < selection.count(); at = runEnds[runs++]) {
            if (runs == runEnds.length) {
                return 0;
            }
            runIds[runs] = index.leadingId(leading.start(times[at]));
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
            vectors.add(Vectors.convert(partial.vectors().get(vectors.size()), rows, type));
        }
        makeRoomForRows(rows);
        index.identify(vectors::get, rows, groups);
        makeRoomForGroups();
        int column = keys.size();
        for (int i = 0; i < accumulators.size(); i++) {
            int width = stateWidths[i];
            accumulators.get(i).merge(groups, vectors.subList(column, column + width), rows);
            column += width;
        }
    }

    /** Pushes partial rows, and returns whether the sink wants more. */
    public boolean partials(BlockSink sink) {
        boolean[] wanted = {push((accumulator, from, to) -> accumulator.state(from, to), sink)};
        for (int i = 0; i < accumulators.size(); i++) {
            int owner = i;
            accumulators.get(i).furtherStates((ids, state, rows) -> {
                wanted[0] = wanted[0] && sink.accept(partialOfOne(owner, ids, state, rows));
            });
        }
        return wanted[0];
    }

    /**
     * All partial rows as one block, in layers. Each layer has a row for every group, and the further states of all
     * aggregates share the later layers, so many aggregates make no more rows than one.
     */
    public Block layeredPartials() {
        int size = index.size();
        List<StateLayers> states = accumulators.stream()
                .map(accumulator -> new StateLayers(accumulator, size))
                .toList();
        int rows = size * states.stream().mapToInt(StateLayers::layers).max().orElse(1);
        List<Vector> vectors = new ArrayList<>(
                index.keys(IntStream.range(0, rows).map(row -> row % size).toArray(), rows));
        states.forEach(state -> vectors.addAll(state.vectors(rows)));
        return Blocks.of(rows, vectors);
    }

    /**
     * Pushes a row for each group, in order of first sight: the keys, then each aggregate's value. Without keys there is
     * always one row. Returns whether the sink wants more.
     */
    public boolean results(BlockSink sink) {
        return push((accumulator, from, to) -> List.of(accumulator.result(from, to)), sink);
    }

    @Override
    public void close() {
        memory.close();
    }

    private boolean push(Reading reading, BlockSink sink) {
        for (int from = 0; from < index.size(); from += Blocks.ROWS) {
            int to = Math.min(index.size(), from + Blocks.ROWS);
            int[] ids = new int[to - from];
            for (int id = from; id < to; id++) {
                ids[id - from] = id;
            }
            List<Vector> vectors = new ArrayList<>(index.keys(ids, ids.length));
            for (Accumulator accumulator : accumulators) {
                vectors.addAll(reading.of(accumulator, from, to));
            }
            if (!sink.accept(Blocks.of(to - from, vectors))) {
                return false;
            }
        }
        return true;
    }

    /** Partial rows in which only one aggregate has a state. */
    private Block partialOfOne(int owner, int[] ids, List<Vector> state, int rows) {
        List<Vector> vectors = new ArrayList<>(index.keys(ids, rows));
        Map<ColumnType, Vector> blanks = new HashMap<>();
        for (int i = 0; i < accumulators.size(); i++) {
            if (i == owner) {
                vectors.addAll(state);
            } else {
                for (ColumnType type : shape.aggregates().get(i).stateTypes()) {
                    vectors.add(blanks.computeIfAbsent(type, blank -> Vector.ofNulls(blank, rows)));
                }
            }
        }
        return Blocks.of(rows, vectors);
    }

    private void makeRoomForRows(int rows) {
        if (groups.length < rows) {
            groups = new int[rows];
            runEnds = new int[rows / WORTHWHILE_RUN + 1];
            runIds = new int[runEnds.length];
        }
    }

    private void makeRoomForGroups() {
        if (index.size() > capacity) {
            capacity = Math.max(index.size(), capacity * 3 / 2);
            accumulators.forEach(accumulator -> accumulator.resize(capacity));
        }
    }

    private interface Reading {
        List<Vector> of(Accumulator accumulator, int from, int to);
    }

    /** An expression that is computed once for a block, however many aggregates read it. */
    private static final class Input {
        private final Expr expr;
        private final Gatherer gatherer = new Gatherer();
        private @Nullable Vector current;

        Input(Expr expr) {
            this.expr = expr;
        }

        Vector read(Block block, Selection selection) {
            if (current == null) {
                current = expr instanceof Expr.Ref && selection.scattered()
                        ? gatherer.take(Evaluator.evaluate(expr, block), selection.rows(), selection.count())
                        : Evaluator.evaluate(expr, block, selection);
            }
            return current;
        }

        void forget() {
            current = null;
        }
    }
}
