package tarn.query.functions.percentile;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionHelp;
import tarn.api.function.MovingAccumulator;
import tarn.api.function.Signature;
import tarn.api.function.StateMemory;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.PartialStateWriter;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/**
 * {@code approx_percentile}. Unlike a t-digest, its {@link KeyHistogram} gives the same answer however the rows are
 * dealt to sites. Its bins narrow to fit a sensor's band, and a spike takes only one more.
 */
public final class ApproximatePercentileFunction extends DeclaredFunction implements AggregateFunction {
    private static final int MAX_BINS = 1_023;
    private static final int BYTES_PER_GROUP = 64;

    /** A partial row is a bin: its least key, its greatest, its count and the histogram's shift. */
    private static final List<ColumnType> STATE = Collections.nCopies(4, ColumnType.INT);

    public ApproximatePercentileFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "Close to percentile_cont, in little memory and network traffic. It is exact up to 1,000 different values.",
                        "approx_percentile(value, 0.95)",
                        ""),
                Signature.of("approx_percentile", ColumnType.FLOAT, FLOAT.named("x"), FLOAT.constant("fraction")));
    }

    @Override
    public List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return STATE;
    }

    @Override
    public Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        return new HistogramAccumulator(Percentile.of(constants.get(1), false, true), memory);
    }

    private static final class HistogramAccumulator implements Accumulator {
        private final Percentile percentile;
        private final StateMemory memory;
        private KeyHistogram[] histograms = {};

        HistogramAccumulator(Percentile percentile, StateMemory memory) {
            this.percentile = percentile;
            this.memory = memory;
        }

        @Override
        public void resize(int groups) {
            int known = histograms.length;
            memory.grow((long) BYTES_PER_GROUP * (groups - known));
            histograms = Arrays.copyOf(histograms, groups);
            for (int group = known; group < groups; group++) {
                histograms[group] = new KeyHistogram(MAX_BINS, memory);
            }
        }

        @Override
        public void add(int[] groups, List<Vector> inputs, int from, int to) {
            Vector vector = inputs.get(0);
            double[] values = VectorOps.doubles(vector);
            for (int row = from; row < to; row++) {
                if (!vector.isNull(row)) {
                    long key = ScalarValues.equalityKey(values[row]);
                    histograms[groups[row]].add(key, key, 1);
                }
            }
        }

        @Override
        public void merge(int[] groups, List<Vector> state, int rows) {
            long[][] bins = state.stream().map(VectorOps::longs).toArray(long[][]::new);
            for (int row = 0; row < rows; row++) {
                if (bins[2][row] > 0) {
                    histograms[groups[row]].coarsenTo((int) bins[3][row]);
                    histograms[groups[row]].add(bins[0][row], bins[1][row], bins[2][row]);
                }
            }
        }

        @Override
        public List<Vector> state(int from, int to) {
            return Collections.nCopies(STATE.size(), Vector.ofNulls(ColumnType.INT, to - from));
        }

        @Override
        public void pushExtraStates(PartialStateSink sink) {
            PartialStateWriter writer = new PartialStateWriter(STATE, sink);
            for (int group = 0; group < histograms.length; group++) {
                int owner = group;
                histograms[group].forEach((low, high, count) -> {
                    writer.column(0).addLong(low);
                    writer.column(1).addLong(high);
                    writer.column(2).addLong(count);
                    writer.column(3).addLong(histograms[owner].shift());
                    writer.endRow(owner);
                });
            }
            writer.flush();
        }

        /** A histogram cannot give up a value, and the exact percentile is as close as any. */
        @Override
        public MovingAccumulator newMovingAccumulator() {
            return new MovingPercentile(percentile, ColumnType.FLOAT, memory);
        }

        @Override
        public Vector result(int from, int to) {
            VectorBuilder result = new VectorBuilder(ColumnType.FLOAT, to - from);
            for (int group = from; group < to; group++) {
                percentile.addValue(histograms[group].count(), histograms[group]::keysAt, result);
            }
            return result.build();
        }
    }
}
