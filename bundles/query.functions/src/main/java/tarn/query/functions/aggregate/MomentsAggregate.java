package tarn.query.functions.aggregate;

import java.util.ArrayList;
import java.util.Collections;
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

/** An aggregate of one or two numbers that is a formula of their {@link Moments}. Rows with a null are left out. */
abstract class MomentsAggregate extends DeclaredFunction implements AggregateFunction {
    MomentsAggregate(FunctionHelp help, Signature... signatures) {
        super(help, signatures);
    }

    /** The value for at least one row; NaN if it has none. With one argument, x and y are the same. */
    abstract double valueOf(String name, Moments moments);

    @Override
    public final List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return Collections.nCopies(Moments.WIDTH, ColumnType.FLOAT);
    }

    @Override
    public final Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        return new MomentsAccumulator(signature.name(), memory);
    }

    private final class MomentsAccumulator implements Accumulator {
        private final String name;
        private final StateMemory memory;
        private double[] state = {};

        MomentsAccumulator(String name, StateMemory memory) {
            this.name = name;
            this.memory = memory;
        }

        @Override
        public void resize(int groups) {
            state = memory.resize(state, groups * Moments.WIDTH);
        }

        @Override
        public void add(int[] groups, List<Vector> inputs, int from, int to) {
            Vector y = inputs.get(0);
            Vector x = inputs.get(inputs.size() - 1);
            double[] ys = VectorOps.doubles(y);
            double[] xs = VectorOps.doubles(x);
            for (int row = from; row < to; row++) {
                if (!y.isNull(row) && !x.isNull(row)) {
                    Moments.addPoints(1, ys[row], xs[row], state, groups[row] * Moments.WIDTH);
                }
            }
        }

        @Override
        public void merge(int[] groups, List<Vector> partial, int rows) {
            double[] values = new double[Moments.WIDTH];
            for (int row = 0; row < rows; row++) {
                for (int column = 0; column < Moments.WIDTH; column++) {
                    values[column] = VectorOps.doubles(partial.get(column))[row];
                }
                if (values[0] > 0) {
                    Moments.at(values, 0).addTo(state, groups[row] * Moments.WIDTH);
                }
            }
        }

        @Override
        public List<Vector> state(int from, int to) {
            List<Vector> columns = new ArrayList<>();
            for (int column = 0; column < Moments.WIDTH; column++) {
                double[] values = new double[to - from];
                for (int group = from; group < to; group++) {
                    values[group - from] = VectorArithmetic.requireFinite(state[group * Moments.WIDTH + column]);
                }
                columns.add(new Vector.Doubles(values, null));
            }
            return columns;
        }

        @Override
        public Vector result(int from, int to) {
            VectorBuilder values = new VectorBuilder(ColumnType.FLOAT, to - from);
            for (int group = from; group < to; group++) {
                Moments moments = Moments.at(state, group * Moments.WIDTH);
                VectorArithmetic.requireFinite(moments.squaresX() + moments.squaresY());
                double value = moments.count() == 0 ? Double.NaN : valueOf(name, moments);
                if (Double.isNaN(value)) {
                    values.addNull();
                } else {
                    values.addDouble(VectorArithmetic.requireFinite(value + 0.0));
                }
            }
            return values.build();
        }
    }
}
