package tarn.query.engine.window.frame;

import java.util.Iterator;
import tarn.columns.memory.MemoryBudget;

/**
 * A bound at a distance from the current row's order key, or at an edge of its peers. A second reader follows or leads
 * the current row, and counts the rows of each partition that it passes.
 */
final class RangeBound implements FrameBound {
    private final WindowRows input;
    private final RangeKeys.Range range;
    private final MemoryBudget.Reservation memory;
    private final Iterator<WindowBlock> reader;
    private long[] passed = {};
    private RangeKeys keys = RangeKeys.EMPTY;
    private int[] keyPartitions = {};
    private int next;

    RangeBound(WindowRows input, RangeKeys.Range range, MemoryBudget.Reservation memory) {
        this.input = input;
        this.range = range;
        this.memory = memory;
        reader = input.read();
    }

    @Override
    public void locate(WindowBlock block, long[] bounds) {
        passed = PartitionArrays.fit(passed, input.partitionCount(), memory);
        RangeKeys limits = range.limitsOf(block, 0);
        int row = 0;
        while (row < block.rows() && (next < keys.rows() || readNextBlock())) {
            row = keys.sections() == null && limits.sections() == null
                    ? advanceByKey(limits.keys(), block, row, bounds)
                    : advanceBySectionAndKey(limits, block, row, bounds);
        }
        for (; row < block.rows(); row++) {
            bounds[row] = passed[block.partitions()[row]];
        }
    }

    @Override
    public boolean isSettled(WindowBlock block, WindowBlock newest) {
        return !range.keysOf(newest, newest.rows() - 1).isAtMost(0, range.limitsOf(block, block.rows() - 1), 0);
    }

    private boolean readNextBlock() {
        if (!reader.hasNext()) {
            return false;
        }
        WindowBlock block = reader.next();
        keys = range.keysOf(block, 0);
        keyPartitions = block.partitions();
        next = 0;
        return true;
    }

    /** Returns the first row whose bound may lie beyond the reader's block. */
    private int advanceByKey(long[] limits, WindowBlock block, int from, long[] bounds) {
        long[] values = keys.keys();
        long[] counts = passed;
        int[] passing = keyPartitions;
        int[] partitions = block.partitions();
        int end = keys.rows();
        int rows = block.rows();
        int at = next;
        int row = from;
        while (row < rows && at < end) {
            if (values[at] <= limits[row]) {
                counts[passing[at++]]++;
            } else {
                bounds[row] = counts[partitions[row]];
                row++;
            }
        }
        next = at;
        return row;
    }

    private int advanceBySectionAndKey(RangeKeys limits, WindowBlock block, int from, long[] bounds) {
        int row = from;
        while (row < block.rows() && next < keys.rows()) {
            if (keys.isAtMost(next, limits, row)) {
                passed[keyPartitions[next++]]++;
            } else {
                bounds[row] = passed[block.partitions()[row]];
                row++;
            }
        }
        return row;
    }
}
