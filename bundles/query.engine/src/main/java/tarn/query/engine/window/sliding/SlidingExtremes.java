package tarn.query.engine.window.sliding;

import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.window.frame.WindowBlock;

/**
 * The minimum or maximum of frames. Values are kept as unsigned ranks, in which 0 is the worst and stands for null too.
 */
final class SlidingExtremes extends TwoStackFrames implements SlidingValues {
    private final ColumnType type;
    private final long flipMask;
    private final PartitionRings.Plane ranks;
    private long[] running = {};
    private long[] results = {};

    SlidingExtremes(PartitionRings rings, ColumnType type, boolean isMax) {
        super(rings);
        this.type = type;
        flipMask = isMax ? Long.MIN_VALUE : Long.MAX_VALUE;
        ranks = rings.newPlane();
    }

    @Override
    public void write(WindowBlock block, int[] slots, Vector values) {
        long[] target = ranks.values();
        for (int row = 0; row < block.rows(); row++) {
            long key = values instanceof Vector.Doubles floats
                    ? ScalarValues.sortKey(floats.values()[row])
                    : VectorOps.longs(values)[row];
            target[slots[row]] = values.isNull(row) ? 0 : key ^ flipMask;
        }
    }

    @Override
    public Vector read(FrameSlots frames, long[] counts, boolean @Nullable [] empty) {
        running = rings.fit(running);
        results = new long[frames.rows];
        slide(frames);
        for (int row = 0; empty != null && row < frames.rows; row++) {
            results[row] = empty[row] ? 0 : results[row];
        }
        if (type != ColumnType.FLOAT) {
            return new Vector.Longs(type, results, empty);
        }
        double[] floats = new double[frames.rows];
        for (int row = 0; row < floats.length; row++) {
            floats[row] = ScalarValues.fromSortKey(results[row]);
        }
        return new Vector.Doubles(floats, empty);
    }

    @Override
    void pivot(int partition, long ring, long start, long end) {
        long[] values = ranks.values();
        long best = 0;
        for (long index = end; index > start; index--) {
            int slot = PartitionRings.slot(ring, index);
            best = better(best, values[slot]);
            values[slot] = best;
        }
        running[partition] = 0;
    }

    @Override
    void add(int partition, int slot) {
        running[partition] = better(running[partition], ranks.values()[slot]);
    }

    @Override
    void finish(int row, int partition, int slot) {
        results[row] = better(running[partition], ranks.values()[slot]) ^ flipMask;
    }

    private static long better(long a, long b) {
        return Math.max(a ^ Long.MIN_VALUE, b ^ Long.MIN_VALUE) ^ Long.MIN_VALUE;
    }
}
