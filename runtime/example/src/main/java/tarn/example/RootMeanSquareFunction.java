package tarn.example;

import static tarn.api.function.Signature.ParameterType.FLOAT;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.StateMemory;
import tarn.columns.expression.VectorArithmetic;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Adds the aggregate {@code rms(x)}. Each site sends a count and a sum of squares for each group. */
final class RootMeanSquareFunction extends DeclaredFunction implements AggregateFunction {
    RootMeanSquareFunction() {
        super(
                new FunctionHelp("Aggregates", "The root mean square.", "rms(current)", ""),
                Signature.of("rms", ColumnType.FLOAT, FLOAT.named("x")));
    }

    @Override
    public List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return List.of(ColumnType.INT, ColumnType.FLOAT);
    }

    @Override
    public Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        return new SumsOfSquares(memory);
    }

    private static final class SumsOfSquares implements Accumulator {
        private final StateMemory memory;
        private long[] counts = {};
        private double[] sums = {};

        SumsOfSquares(StateMemory memory) {
            this.memory = memory;
        }

        @Override
        public void resize(int groups) {
            counts = memory.resize(counts, groups);
            sums = memory.resize(sums, groups);
        }

        @Override
        public void add(int[] groups, List<Vector> inputs, int from, int to) {
            double[] values = VectorOps.doubles(inputs.get(0));
            for (int row = from; row < to; row++) {
                if (!inputs.get(0).isNull(row)) {
                    include(groups[row], 1, values[row] * values[row]);
                }
            }
        }

        @Override
        public void merge(int[] groups, List<Vector> state, int rows) {
            // A null state holds zeros, so it adds nothing.
            for (int row = 0; row < rows; row++) {
                include(groups[row], VectorOps.longs(state.get(0))[row], VectorOps.doubles(state.get(1))[row]);
            }
        }

        @Override
        public List<Vector> state(int from, int to) {
            return List.of(
                    new Vector.Longs(ColumnType.INT, Arrays.copyOfRange(counts, from, to), null),
                    new Vector.Doubles(Arrays.copyOfRange(sums, from, to), null));
        }

        @Override
        public Vector result(int from, int to) {
            VectorBuilder results = new VectorBuilder(ColumnType.FLOAT, to - from);
            for (int group = from; group < to; group++) {
                results.add(counts[group] == 0 ? null : Math.sqrt(sums[group] / counts[group]));
            }
            return results.build();
        }

        private void include(int group, long count, double sum) {
            counts[group] += count;
            sums[group] = VectorArithmetic.requireFinite(sums[group] + sum);
        }
    }
}
