package tarn.query.functions.aggregate;

import static tarn.api.function.Signature.ParameterType.ORDER_BY;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.function.StateMemory;
import tarn.api.query.Sort;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.PartialStateWriter;
import tarn.columns.sort.BlockSorter;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

/** {@code string_agg}. Its state is the rows themselves: each text with its sort keys. */
public final class StringAggFunction extends DeclaredFunction implements AggregateFunction {
    /** The arguments are the text, the separator, and this many for each key. */
    private static final int ARGUMENTS_PER_KEY = 3;

    private static final int BYTES_PER_CELL = 32;

    public StringAggFunction() {
        super(
                new FunctionHelp(
                        "Aggregates",
                        "The texts, joined by a separator. Without ORDER BY their order is not defined.",
                        "string_agg(device, ', ' order by device)",
                        ""),
                Signature.of(
                        "string_agg",
                        ColumnType.TEXT,
                        TEXT.named("text"),
                        TEXT.constant("separator"),
                        ORDER_BY.named("order")));
    }

    @Override
    public List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return textAndKeys(argumentTypes);
    }

    @Override
    public Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        List<Sort> order = new ArrayList<>();
        for (int key = 2; key < constants.size(); key += ARGUMENTS_PER_KEY) {
            order.add(new Sort(
                    order.size() + 1,
                    Boolean.TRUE.equals(constants.get(key + 1)),
                    Boolean.TRUE.equals(constants.get(key + 2))));
        }
        if (!order.isEmpty()) {
            // Ties go by the text, so that the result does not depend on which site answered first.
            order.add(new Sort(0, false, true));
        }
        return new TextListAccumulator(
                stateTypes(argumentTypes), Objects.toString(constants.get(1), ""), order, memory);
    }

    private static <T> List<T> textAndKeys(List<T> arguments) {
        return IntStream.range(0, arguments.size())
                .filter(i -> i == 0 || i % ARGUMENTS_PER_KEY == 2)
                .mapToObj(arguments::get)
                .toList();
    }

    private record TextListAccumulator(
            List<ColumnType> types,
            String separator,
            List<Sort> order,
            StateMemory memory,
            List<List<@Nullable Object[]>> rowsByGroup)
            implements Accumulator {
        TextListAccumulator(List<ColumnType> types, String separator, List<Sort> order, StateMemory memory) {
            this(types, separator, order, memory, new ArrayList<>());
        }

        @Override
        public void resize(int groups) {
            memory.grow((long) BYTES_PER_CELL * Math.max(0, groups - rowsByGroup.size()));
            while (rowsByGroup.size() < groups) {
                rowsByGroup.add(new ArrayList<>(0));
            }
        }

        @Override
        public void add(int[] groups, List<Vector> inputs, int from, int to) {
            keep(groups, textAndKeys(inputs), from, to);
        }

        @Override
        public void merge(int[] groups, List<Vector> state, int rows) {
            keep(groups, state, 0, rows);
        }

        private void keep(int[] groups, List<Vector> columns, int from, int to) {
            for (int row = from; row < to; row++) {
                if (!columns.get(0).isNull(row)) {
                    @Nullable Object[] cells = new Object[columns.size()];
                    for (int column = 0; column < cells.length; column++) {
                        cells[column] = columns.get(column).get(row);
                        // A text's share of the result is counted with it.
                        memory.grow(BYTES_PER_CELL
                                + (cells[column] instanceof String text
                                        ? 4L * (text.length() + separator.length())
                                        : 0));
                    }
                    rowsByGroup.get(groups[row]).add(cells);
                }
            }
        }

        @Override
        public List<Vector> state(int from, int to) {
            return types.stream().map(type -> Vector.ofNulls(type, to - from)).toList();
        }

        @Override
        public void pushExtraStates(PartialStateSink sink) {
            PartialStateWriter writer = new PartialStateWriter(types, sink);
            for (int group = 0; group < rowsByGroup.size(); group++) {
                for (@Nullable Object[] cells : rowsByGroup.get(group)) {
                    for (int column = 0; column < cells.length; column++) {
                        writer.column(column).add(cells[column]);
                    }
                    writer.endRow(group);
                }
            }
            writer.flush();
        }

        @Override
        public Vector result(int from, int to) {
            VectorBuilder texts = new VectorBuilder(ColumnType.TEXT, to - from);
            rowsByGroup.subList(from, to).forEach(rows -> texts.add(rows.isEmpty() ? null : join(rows)));
            return texts.build();
        }

        private String join(List<@Nullable Object[]> rows) {
            IntStream positions = order.isEmpty()
                    ? IntStream.range(0, rows.size())
                    : IntStream.of(BlockSorter.sortedRowNumbers(toBlock(rows), order));
            return positions.mapToObj(row -> String.valueOf(rows.get(row)[0])).collect(Collectors.joining(separator));
        }

        private Block toBlock(List<@Nullable Object[]> rows) {
            List<Vector> vectors = new ArrayList<>();
            for (ColumnType type : types) {
                VectorBuilder values = new VectorBuilder(type, rows.size());
                rows.forEach(cells -> values.add(cells[vectors.size()]));
                vectors.add(values.build());
            }
            return BlockOps.of(rows.size(), vectors);
        }
    }
}
