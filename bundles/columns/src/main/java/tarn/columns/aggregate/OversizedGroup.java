package tarn.columns.aggregate;

import java.util.ArrayList;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.function.HolisticAccumulator;
import tarn.api.query.Aggregate;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.sort.BlockSorter;
import tarn.columns.spill.SpillFile;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;

/** Finishes one group whose partial rows do not fit in memory, an aggregate at a time. */
record OversizedGroup(Fragment.Group shape, Iterable<Block> partials, Cancellation cancellation) {
    /** One row: the keys, and then the aggregates' values. */
    Block result() {
        int column = shape.keys().size();
        List<Vector> values = new ArrayList<>(
                BlockOps.slice(partials.iterator().next(), 0, 1).vectors().subList(0, column));
        for (Aggregate aggregate : shape.aggregates()) {
            int end = column + aggregate.stateTypes().size();
            values.add(resultOf(aggregate, column, end));
            column = end;
        }
        return BlockOps.of(1, values);
    }

    private Vector resultOf(Aggregate aggregate, int firstColumn, int endColumn) {
        Rows states = reader -> partials.forEach(partial -> {
            cancellation.check();
            reader.accept(
                    withoutNulls(BlockOps.of(partial.rows(), partial.vectors().subList(firstColumn, endColumn))));
        });
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            Accumulator accumulator = Accumulators.of(aggregate, memory);
            if (accumulator instanceof HolisticAccumulator holistic) {
                return resultOfSorted(holistic, states);
            }
            accumulator.resize(1);
            states.forEach(state -> accumulator.merge(new int[state.rows()], state.vectors(), state.rows()));
            return accumulator.result(0, 1);
        }
    }

    private Vector resultOfSorted(HolisticAccumulator accumulator, Rows states) {
        try (SpillFile sorted = new SpillFile();
                BlockSorter sorter = new BlockSorter(List.of(new Sort(0, false, true)), Fragment.Select.ALL)) {
            states.forEach(sorter::add);
            sorter.finish(block -> {
                cancellation.check();
                sorted.write(block);
                return true;
            });
            return accumulator.resultOfSorted(sorted::forEach);
        }
    }

    private static Block withoutNulls(Block state) {
        RowSelection present = RowSelection.all(state.rows());
        present.dropNulls(state.vectors().get(0));
        return BlockOps.of(
                present.count(), state.vectors().stream().map(present::applyTo).toList());
    }
}
