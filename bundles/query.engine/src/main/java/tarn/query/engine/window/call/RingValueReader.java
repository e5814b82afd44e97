package tarn.query.engine.window.call;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.frame.FrameCursor;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowRows;
import tarn.query.engine.window.sliding.PartitionRings;

/** Reads values from mixed partitions, and keeps those of each partition that may still be wanted. */
final class RingValueReader implements FrameValueEvaluator.ValueReader {
    private final Expr value;
    private final FrameCursor frames;
    private final LongValueCodec codec;
    private final PartitionRings rings;
    private final PartitionRings.Plane values;

    /** Null until there has been a null. */
    private PartitionRings.@Nullable Plane nullFlags;

    private int[] slots = {};

    RingValueReader(
            Expr value, FrameCursor frames, long lastWanted, WindowRows input, MemoryBudget.Reservation memory) {
        this.value = value;
        this.frames = frames;
        codec = new LongValueCodec(value.type(), memory);
        rings = new PartitionRings(input, lastWanted, memory);
        values = rings.newPlane();
    }

    @Override
    public Vector read(WindowBlock block, long[] wanted, boolean[] missing) {
        int rows = block.rows();
        slots = slots.length < rows ? new int[rows] : slots;
        rings.fill(block, frames, this::write);
        rings.advance(block, wanted, slots);
        long[] source = values.values();
        long[] found = new long[rows];
        for (int row = 0; row < rows; row++) {
            found[row] = missing[row] ? 0 : source[slots[row]];
        }
        boolean[] nulls = missing.clone();
        for (int row = 0; nullFlags != null && row < rows; row++) {
            nulls[row] |= nullFlags.values()[slots[row]] != 0;
        }
        return codec.decode(found, nulls, rows);
    }

    private void write(WindowBlock block, int[] rowSlots) {
        int rows = block.rows();
        Vector vector = block.evaluate(value);
        long[] encoded = codec.encode(vector, rows);
        long[] target = values.values();
        for (int row = 0; row < rows; row++) {
            target[rowSlots[row]] = encoded[row];
        }
        if (nullFlags == null && vector.nulls() != null) {
            nullFlags = rings.newPlane();
        }
        for (int row = 0; nullFlags != null && row < rows; row++) {
            nullFlags.values()[rowSlots[row]] = vector.isNull(row) ? 1 : 0;
        }
    }
}
