package tarn.columns.aggregate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.columns.vector.BlockOps;

/** Arranges one aggregate's partial states in layers of one row per group. A group's nth state is in the nth layer. */
final class LayeredPartialStates {
    private final int groups;
    private final List<Block> states = new ArrayList<>();

    /** For each output row, the index of its state among the rows of {@link #states}, or -1 if it has none. */
    private int[] sources;

    private int count;

    LayeredPartialStates(Accumulator accumulator, int groups) {
        this.groups = groups;
        states.add(BlockOps.of(groups, accumulator.state(0, groups)));
        sources = new int[groups];
        Arrays.setAll(sources, row -> row);
        count = groups;
        accumulator.pushExtraStates(this::add);
    }

    int layerCount() {
        return groups == 0 ? 1 : sources.length / groups;
    }

    List<Vector> vectors(int rows) {
        if (rows == groups) {
            return states.get(0).vectors();
        }
        List<Block> withNullRow = new ArrayList<>(states);
        withNullRow.add(BlockOps.of(1, List.of()));
        int[] positions = new int[rows];
        Arrays.setAll(positions, row -> row < sources.length && sources[row] >= 0 ? sources[row] : count);
        return BlockOps.take(BlockOps.concat(withNullRow), positions, rows).vectors();
    }

    private void add(int[] ids, List<Vector> state, int rows) {
        states.add(BlockOps.of(rows, state));
        for (int i = 0; i < rows; i++) {
            int row = ids[i];
            while (row < sources.length && sources[row] >= 0) {
                row += groups;
            }
            if (row >= sources.length) {
                sources = Arrays.copyOf(sources, sources.length + groups);
                Arrays.fill(sources, sources.length - groups, sources.length, -1);
            }
            sources[row] = count++;
        }
    }
}
