package tarn.query.engine.window.call;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.function.Accumulator;
import tarn.columns.vector.BlockOps;

/**
 * The partial states of an accumulator's groups, to be merged into any groups of another. A state may take many rows.
 */
final class PartialStateTable {
    private final Block states;

    /** Where each group's rows start, and then where the last one's end. */
    private final int[] offsets;

    PartialStateTable(Accumulator accumulator, int groups) {
        List<Block> parts = new ArrayList<>(List.of(BlockOps.of(groups, accumulator.state(0, groups))));
        IntStream.Builder extraOwners = IntStream.builder();
        accumulator.pushExtraStates((ids, state, rows) -> {
            parts.add(BlockOps.of(rows, state));
            Arrays.stream(ids, 0, rows).forEach(extraOwners);
        });
        int[] owners = extraOwners.build().toArray();
        offsets = new int[groups + 1];
        for (int owner : owners) {
            offsets[owner + 1]++;
        }
        for (int group = 0; group < groups; group++) {
            offsets[group + 1] += offsets[group] + 1;
        }
        states = owners.length == 0 ? parts.get(0) : byGroup(BlockOps.concat(parts), owners, groups);
    }

    private Block byGroup(Block all, int[] owners, int groups) {
        int[] next = Arrays.copyOf(offsets, groups);
        int[] order = new int[all.rows()];
        for (int row = 0; row < order.length; row++) {
            order[next[row < groups ? row : owners[row - groups]]++] = row;
        }
        return BlockOps.take(all, order, order.length);
    }

    long heapBytes() {
        return BlockOps.heapBytes(states) + (long) Integer.BYTES * offsets.length;
    }

    /** Merges the state of each source into the target group at the same place. */
    void mergeInto(Accumulator accumulator, int[] sources, int[] targets, int count) {
        if (states.rows() == offsets.length - 1) {
            accumulator.merge(targets, BlockOps.take(states, sources, count).vectors(), count);
            return;
        }
        int total = 0;
        for (int i = 0; i < count && total < BlockOps.MAX_ROWS; i++) {
            total += offsets[sources[i] + 1] - offsets[sources[i]];
        }
        int[] rows = new int[Math.min(total, BlockOps.MAX_ROWS)];
        int[] groups = new int[rows.length];
        int size = 0;
        for (int i = 0; i < count; i++) {
            for (int row = offsets[sources[i]]; row < offsets[sources[i] + 1]; row++) {
                if (size == rows.length) {
                    accumulator.merge(groups, BlockOps.take(states, rows, size).vectors(), size);
                    size = 0;
                }
                rows[size] = row;
                groups[size++] = targets[i];
            }
        }
        accumulator.merge(groups, BlockOps.take(states, rows, size).vectors(), size);
    }
}
