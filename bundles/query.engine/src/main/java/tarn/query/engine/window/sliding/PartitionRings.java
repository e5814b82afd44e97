package tarn.query.engine.window.sliding;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.frame.FrameCursor;
import tarn.query.engine.window.frame.PartitionArrays;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowOverflowException;
import tarn.query.engine.window.frame.WindowRows;

/**
 * The recent rows of each partition, in a ring that grows to the length of its frames. All rings lie in one array, of
 * which there is a copy, called a plane, for each value that is kept of a row.
 *
 * <p>A row's index is its position plus one. Index 0 stands for the time before the first row, and holds zeros.
 */
public final class PartitionRings {
    /** A slot that always holds zero. */
    static final int ZERO_SLOT = 0;

    private static final int UNUSED_SLOT = 1;
    private static final int MAX_SLOTS = 1 << 28;

    private final WindowRows input;
    private final Iterator<WindowBlock> reader;
    private final MemoryBudget.Reservation memory;
    private final long lastIndex;
    private final List<Plane> planes = new ArrayList<>();

    /** For each partition, its first slot in the upper half and its length less one in the lower; 0 without a ring. */
    private long[] rings = {};

    /** The lowest index of each partition that may still be read. */
    private long[] floors = {};

    private long[] newestIndexes = {};
    private int[] slots = {};
    private long rowsRead;
    private int capacity = 64;
    private int used = UNUSED_SLOT + 1;
    private long live = used;

    /** One value for each slot. The array is replaced when the rings grow. */
    public static final class Plane {
        private long[] values;

        private Plane(int capacity) {
            values = new long[capacity];
        }

        public long[] values() {
            return values;
        }
    }

    /** Writes a block's values to the planes. */
    public interface RowWriter {
        void write(WindowBlock block, int[] slots);
    }

    /** Keeps no rows beyond {@code lastIndex}. */
    public PartitionRings(WindowRows input, long lastIndex, MemoryBudget.Reservation memory) {
        this.input = input;
        this.lastIndex = lastIndex;
        this.memory = memory;
        reader = input.read();
    }

    /** Adds a plane, which holds zero for the rows so far. */
    public Plane newPlane() {
        reserve((long) Long.BYTES * capacity);
        Plane plane = new Plane(capacity);
        planes.add(plane);
        return plane;
    }

    /** Reads on until the rings hold a block and all rows of its frames. */
    public void fill(WindowBlock block, FrameCursor frames, RowWriter writer) {
        while (rowsRead <= block.firstRow()) {
            append(reader.next(), writer);
        }
        int[] partitions = block.partitions();
        long[] ends = frames.ends();
        for (int row = frames.looksAhead() ? 0 : block.rows(); row < block.rows(); row++) {
            while (newestIndexes[partitions[row]] < ends[row] && newestIndexes[partitions[row]] < lastIndex) {
                append(reader.next(), writer);
            }
        }
    }

    /** Finds the slot of an index for each row. */
    public void locate(WindowBlock block, long[] indexes, int[] found) {
        int[] partitions = block.partitions();
        int rows = block.rows();
        for (int row = 0; row < rows; row++) {
            found[row] = slot(rings[partitions[row]], indexes[row]);
        }
    }

    /** Lets go of what lies before an index for each row. */
    public void release(WindowBlock block, long[] indexes) {
        int[] partitions = block.partitions();
        int rows = block.rows();
        for (int row = 0; row < rows; row++) {
            floors[partitions[row]] = indexes[row];
        }
    }

    long[] floors() {
        memory.grow((long) Long.BYTES * floors.length);
        return floors.clone();
    }

    long ring(int partition) {
        return rings[partition];
    }

    static int slot(long ring, long index) {
        return (int) (ring >>> 32) + ((int) index & (int) ring);
    }

    /** Grows an array that holds a value for each partition. */
    long[] fit(long[] array) {
        return PartitionArrays.fit(array, input.partitionCount(), memory);
    }

    private void append(WindowBlock block, RowWriter writer) {
        rings = fit(rings);
        floors = fit(floors);
        newestIndexes = fit(newestIndexes);
        slots = slots.length < block.rows() ? new int[block.rows()] : slots;
        if (!assignSlots(block)) {
            // From the last row back, so that each ring grows at most once.
            for (int row = block.rows() - 1; row >= 0; row--) {
                makeRoom(block.partitions()[row], Math.min(block.positions()[row] + 1, lastIndex));
            }
            assignSlots(block);
        }
        rowsRead += block.rows();
        writer.write(block, slots);
    }

    /** Returns whether all rows have room. */
    private boolean assignSlots(WindowBlock block) {
        int[] partitions = block.partitions();
        long[] positions = block.positions();
        int rows = block.rows();
        long room = 0;
        for (int row = 0; row < rows; row++) {
            int partition = partitions[row];
            long index = positions[row] + 1;
            long ring = rings[partition];
            newestIndexes[partition] = index;
            if (index > lastIndex) {
                slots[row] = UNUSED_SLOT;
            } else {
                room |= (int) ring - (index - floors[partition]);
                slots[row] = slot(ring, index);
            }
        }
        return room >= 0;
    }

    private void makeRoom(int partition, long index) {
        long span = index - floors[partition];
        if (span <= (int) rings[partition]) {
            return;
        }
        long length = 2 * Long.highestOneBit(span);
        if (used + length > capacity) {
            repack(length);
        }
        long old = rings[partition];
        long ring = (long) used << 32 | (length - 1);
        for (Plane plane : planes) {
            for (long at = floors[partition]; old != 0 && at <= floors[partition] + (int) old; at++) {
                plane.values[slot(ring, at)] = plane.values[slot(old, at)];
            }
        }
        rings[partition] = ring;
        used += (int) length;
        live += length - (old == 0 ? 0 : (int) old + 1);
    }

    /** Moves the rings to new planes, without the gaps that growing has left. */
    private void repack(long wanted) {
        long size = (live + wanted) * 2;
        if (size > MAX_SLOTS) {
            throw new WindowOverflowException();
        }
        reserve(Long.BYTES * size * planes.size());
        List<long[]> old = planes.stream().map(Plane::values).toList();
        planes.forEach(plane -> plane.values = new long[(int) size]);
        used = UNUSED_SLOT + 1;
        for (int partition = 0; partition < rings.length; partition++) {
            long ring = rings[partition];
            if (ring != 0) {
                for (int i = 0; i < old.size(); i++) {
                    System.arraycopy(old.get(i), (int) (ring >>> 32), planes.get(i).values, used, (int) ring + 1);
                }
                rings[partition] = (long) used << 32 | (int) ring;
                used += (int) ring + 1;
            }
        }
        memory.shrink((long) Long.BYTES * capacity * planes.size());
        capacity = (int) size;
    }

    private void reserve(long bytes) {
        if (!memory.tryGrow(bytes)) {
            throw new WindowOverflowException();
        }
    }
}
