package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.INT;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.StateMemory;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.vector.VectorBuilder;

/** {@code bit_and}, {@code bit_or} and {@code bit_xor}. The state is the result so far. */
public final class BitAggregateFunction extends DeclaredFunction implements AggregateFunction {
    public BitAggregateFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The bits that are set in every value, in any value, or in an odd number of them.",
                        "bit_or(status)",
                        ""),
                Signature.of("bit_and", ColumnType.INT, INT.named("x")),
                Signature.of("bit_or", ColumnType.INT, INT.named("x")),
                Signature.of("bit_xor", ColumnType.INT, INT.named("x")));
    }

    @Override
    public List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return List.of(ColumnType.INT);
    }

    @Override
    public Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        return new BitAccumulator(
                switch (signature.name()) {
                    case "bit_and" -> (x, y) -> x & y;
                    case "bit_or" -> (x, y) -> x | y;
                    default -> (x, y) -> x ^ y;
                },
                memory);
    }

    private static final class BitAccumulator implements Accumulator {
        private final LongBinaryOperator combine;
        private final StateMemory memory;
        private final BitSet seen = new BitSet();
        private long[] bits = new long[0];

        BitAccumulator(LongBinaryOperator combine, StateMemory memory) {
            this.combine = combine;
            this.memory = memory;
        }

        @Override
        public void resize(int groups) {
            if (groups > bits.length) {
                int capacity = Math.max(groups, 2 * bits.length);
                memory.grow((Long.BYTES + 1L) * (capacity - bits.length));
                bits = Arrays.copyOf(bits, capacity);
            }
        }

        @Override
        public void add(int[] groups, List<Vector> inputs, int from, int to) {
            Vector values = inputs.get(0);
            for (int row = from; row < to; row++) {
                if (values.get(row) instanceof Long value) {
                    int group = groups[row];
                    bits[group] = seen.get(group) ? combine.applyAsLong(bits[group], value) : value;
                    seen.set(group);
                }
            }
        }

        @Override
        public void merge(int[] groups, List<Vector> state, int rows) {
            add(groups, state, 0, rows);
        }

        @Override
        public List<Vector> state(int from, int to) {
            return List.of(result(from, to));
        }

        @Override
        public Vector result(int from, int to) {
            VectorBuilder results = new VectorBuilder(ColumnType.INT, to - from);
            for (int group = from; group < to; group++) {
                results.add(seen.get(group) ? (Object) bits[group] : null);
            }
            return results.build();
        }
    }
}
