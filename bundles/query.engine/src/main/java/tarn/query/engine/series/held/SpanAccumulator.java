package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.Accumulator;
import tarn.api.function.StateMemory;
import tarn.api.query.Sort;
import tarn.columns.sort.BlockSorter;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.TextNumbers;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.series.held.SpanFunction.SpanOptions;

/**
 * Makes spans of each block's rows. A span never runs on into the next block, because other threads take the blocks in
 * between. All spans are extra states, in the order in which they were made.
 */
final class SpanAccumulator implements Accumulator {
    private static final List<Sort> READING_ORDER = IntStream.range(0, SpanColumns.PLACE_WIDTH)
            .mapToObj(i -> new Sort(i, false, true))
            .toList();

    private final SpanOptions options;
    private final int[] valueInputs;
    private final StateMemory memory;
    private final SpanCutter cutter;

    /** By column, then by span. */
    private final long[][] columns;

    private int[] spanGroups = {};
    private int size;

    SpanAccumulator(SpanOptions options, int[] valueInputs, StateMemory memory) {
        this.options = options;
        this.valueInputs = valueInputs;
        this.memory = memory;
        cutter = new SpanCutter(options, memory);
        columns = new long[SpanColumns.width(valueInputs.length)][0];
    }

    @Override
    public void resize(int groups) {
        cutter.resize(groups);
    }

    @Override
    public void add(int[] groups, List<Vector> inputs, int from, int to) {
        if (from == 0 && inputs.get(0).nulls() == null) {
            add(groups, BlockOps.of(to, inputs));
        } else {
            int[] timed = IntStream.range(from, to)
                    .filter(row -> !inputs.get(0).isNull(row))
                    .toArray();
            add(take(groups, timed), BlockOps.take(BlockOps.of(to, inputs), timed, timed.length));
        }
    }

    private void add(int[] groups, Block rows) {
        if (cutter.link(groups, rows)) {
            addSpans(groups, rows);
        } else {
            int[] order = BlockSorter.sortedRowNumbers(rows, READING_ORDER);
            int[] sortedGroups = take(groups, order);
            Block sorted = BlockOps.take(rows, order, order.length);
            cutter.link(sortedGroups, sorted);
            addSpans(sortedGroups, sorted);
        }
    }

    private static int[] take(int[] groups, int[] rows) {
        int[] taken = new int[rows.length];
        Arrays.setAll(taken, i -> groups[rows[i]]);
        return taken;
    }

    private void addSpans(int[] groups, Block rows) {
        int first = size;
        grow(cutter.cut(rows, condition(rows, SpanFunction.OPTIONS_INPUT + 1), first));
        for (int span = first; span < size; span++) {
            int firstRow = cutter.firstRow(span - first);
            int lastRow = cutter.lastRow(span - first);
            spanGroups[span] = groups[firstRow];
            for (int i = 0; i < SpanColumns.PLACE_WIDTH; i++) {
                long[] place = VectorOps.longs(rows.vectors().get(i));
                columns[SpanColumns.FIRST + i][span] = place[firstRow];
                columns[SpanColumns.LAST + i][span] = place[lastRow];
            }
        }
        for (int signal = 0; signal < valueInputs.length; signal++) {
            SpanSummer summer =
                    new SpanSummer(columns, signal, options.maxHolds().get(signal), first, size);
            Vector values = rows.vectors().get(valueInputs[signal]);
            if (options.counters().get(signal)) {
                summer.addRises(
                        rows, cutter.spans(), values.type().text() ? parseCounter(values, rows.rows()) : values);
            } else {
                summer.addStretches(
                        rows, cutter.spans(), (Vector.Doubles) values, condition(rows, valueInputs[signal] + 1));
            }
        }
    }

    /** Refuses a number that a float would round, since small rises would be lost. */
    private static Vector parseCounter(Vector texts, int rows) {
        Vector floats = VectorOps.convert(texts, rows, ColumnType.FLOAT);
        for (int row = 0; row < rows; row++) {
            if (TextNumbers.mayBeRounded(VectorOps.doubles(floats)[row])) {
                throw new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "increase() would lose the last digits of " + texts.get(row)
                                + ", which is stored as text. Subtract the counter's lag() instead, which keeps every digit.");
            }
        }
        return floats;
    }

    /** An optional input. */
    private static long @Nullable [] condition(Block rows, int position) {
        List<Vector> inputs = rows.vectors();
        return position < inputs.size() && inputs.get(position).type() == ColumnType.BOOL
                ? VectorOps.longs(inputs.get(position))
                : null;
    }

    private void grow(int spans) {
        size += spans;
        if (size > spanGroups.length) {
            int capacity = Math.max(size, spanGroups.length * 3 / 2);
            spanGroups = memory.resize(spanGroups, capacity);
            Arrays.setAll(columns, i -> memory.resize(columns[i], capacity));
        }
    }

    @Override
    public void merge(int[] groups, List<Vector> state, int rows) {
        for (int row = 0; row < rows; row++) {
            if (!state.get(0).isNull(row)) {
                grow(1);
                spanGroups[size - 1] = groups[row];
                for (int i = 0; i < columns.length; i++) {
                    columns[i][size - 1] = VectorOps.longs(state.get(i))[row];
                }
            }
        }
    }

    @Override
    public List<Vector> state(int from, int to) {
        return Collections.nCopies(columns.length, Vector.ofNulls(ColumnType.INT, to - from));
    }

    @Override
    public void pushExtraStates(PartialStateSink sink) {
        int step = BlockOps.maxRowsFor(columns.length);
        for (int from = 0; from < size; from += step) {
            int to = Math.min(size, from + step);
            List<Vector> state = new ArrayList<>();
            for (long[] column : columns) {
                state.add(new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(column, from, to), null));
            }
            sink.accept(Arrays.copyOfRange(spanGroups, from, to), state, to - from);
        }
    }

    @Override
    public Vector result(int from, int to) {
        throw new UnsupportedOperationException("Spans have no value until those of a series are joined.");
    }
}
