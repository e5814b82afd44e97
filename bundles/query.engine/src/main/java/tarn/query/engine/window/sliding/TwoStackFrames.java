package tarn.query.engine.window.sliding;

/**
 * Aggregates sliding frames without ever taking a value out. Each partition has a pivot. The rows before it have been
 * replaced by the aggregate from each up to the pivot, and those after it are added to one running aggregate. When a
 * frame's start reaches the pivot, the pivot moves to the frame's end. So each row is combined twice.
 */
abstract class TwoStackFrames {
    final PartitionRings rings;
    private long[] pivots = {};
    private long[] added = {};

    TwoStackFrames(PartitionRings rings) {
        this.rings = rings;
    }

    /** Replaces each row after {@code start} with the aggregate from it to {@code end}, and clears the running one. */
    abstract void pivot(int partition, long ring, long start, long end);

    abstract void add(int partition, int slot);

    /** Combines what a slot holds with the running aggregate, as a row's result. */
    abstract void finish(int row, int partition, int slot);

    final void slide(FrameSlots slots) {
        pivots = rings.fit(pivots);
        added = rings.fit(added);
        long[] starts = slots.frames.starts();
        long[] ends = slots.frames.ends();
        boolean cumulative = slots.frames.isCumulative();
        for (int row = 0; row < slots.rows; row++) {
            int partition = slots.partitions[row];
            long ring = rings.ring(partition);
            long start = starts[row];
            long end = ends[row];
            if (!cumulative && start >= pivots[partition]) {
                pivot(partition, ring, start, end);
                pivots[partition] = end;
            } else {
                for (long index = added[partition] + 1; index <= end; index++) {
                    add(partition, PartitionRings.slot(ring, index));
                }
            }
            added[partition] = end;
            finish(
                    row,
                    partition,
                    cumulative || start == end ? PartitionRings.ZERO_SLOT : PartitionRings.slot(ring, start + 1));
        }
    }

    /** For an aggregate that starts late: the rows that have left the rings count as nothing. */
    final void skipReleasedRows() {
        added = rings.floors();
    }
}
