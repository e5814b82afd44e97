package tarn.query.engine.window.call;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.function.Accumulator;
import tarn.api.query.Aggregate;
import tarn.columns.aggregate.Accumulators;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;

/**
 * The partial states of a page's rows in pairs, in fours and so on, so that any range of them is a few merges. A level
 * is built when a range first needs it.
 */
final class PageSegmentTree implements AutoCloseable {
    private final Aggregate aggregate;
    private final long number;
    private final Block rows;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();

    /** From the level of pairs up. */
    private final List<PartialStateTable> levels = new ArrayList<>();

    PageSegmentTree(Aggregate aggregate, long number, Block rows) {
        this.aggregate = aggregate;
        this.number = number;
        this.rows = rows;
    }

    long number() {
        return number;
    }

    /**
     * Adds the rows from {@code from[g]} up to {@code to[g]} to each group g, in their order. Overwrites both arrays.
     */
    void addRanges(Accumulator accumulator, int[] from, int[] to, int count) {
        int[] nodes = new int[count + 1];
        int[] groups = new int[count + 1];
        int[] ends = to.clone();

        // Going up takes the nodes at the left of each range, and notes the levels that have one at its right.
        int[] rightLevels = new int[count];
        int level = 0;
        for (int open = count; open > 0; level++) {
            int size = 0;
            open = 0;
            for (int group = 0; group < count; group++) {
                int left = from[group] & ((from[group] - to[group]) >>> 31);
                nodes[size] = from[group];
                groups[size] = group;
                size += left;
                int start = from[group] + left;
                int right = to[group] & ((start - to[group]) >>> 31);
                rightLevels[group] |= right << level;
                from[group] = start >> 1;
                to[group] = (to[group] - right) >> 1;
                open += (from[group] - to[group]) >>> 31;
            }
            add(accumulator, level, nodes, groups, size);
        }
        while (--level >= 0) {
            int size = 0;
            for (int group = 0; group < count; group++) {
                nodes[size] = (ends[group] >> level) - 1;
                groups[size] = group;
                size += (rightLevels[group] >> level) & 1;
            }
            add(accumulator, level, nodes, groups, size);
        }
    }

    private void add(Accumulator accumulator, int level, int[] nodes, int[] groups, int count) {
        if (count > 0 && level == 0) {
            accumulator.add(groups, BlockOps.take(rows, nodes, count).vectors(), 0, count);
        } else if (count > 0) {
            while (levels.size() < level) {
                buildLevel();
            }
            levels.get(level - 1).mergeInto(accumulator, nodes, groups, count);
        }
    }

    private void buildLevel() {
        int parents = rows.rows() >> (levels.size() + 1);
        int[] children = new int[2 * parents];
        int[] groups = new int[children.length];
        for (int child = 0; child < children.length; child++) {
            children[child] = child;
            groups[child] = child / 2;
        }
        try (MemoryBudget.Reservation building = MemoryBudget.reserve()) {
            Accumulator accumulator = Accumulators.of(aggregate, building);
            accumulator.resize(parents);
            add(accumulator, levels.size(), children, groups, children.length);
            PartialStateTable level = new PartialStateTable(accumulator, parents);
            memory.grow(level.heapBytes());
            levels.add(level);
        }
    }

    @Override
    public void close() {
        memory.close();
    }
}
