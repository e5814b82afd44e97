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
    private static final int SLOTS_PER_CACHE_LINE = 8;
    private static final int MIN_PADDED_LENGTH = 64;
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
        boolean looksAhead = frames.looksAhead();
        while (rowsRead <= block.firstRow()) {
            append(looksAhead, writer);
        }
        int[] partitions = block.partitions();
        long[] ends = frames.ends();
        for (int row = looksAhead ? 0 : block.rows(); row < block.rows(); row++) {
            while (newestIndexes[partitions[row]] < ends[row] && newestIndexes[partitions[row]] < lastIndex) {
                append(true, writer);
            }
        }
    }

    /** Finds the slot of an index for each row, and lets go of what lies before it. */
    public void advance(WindowBlock block, long[] indexes, int[] found) {
        int[] partitions = block.partitions();
        long[] ringOf = rings;
        long[] floorOf = floors;
        int rows = block.rows();
        for (int row = 0; row < rows; row++) {
            found[row] = slot(ringOf[partitions[row]], indexes[row]);
            floorOf[partitions[row]] = indexes[row];
        }
    }

    /** Finds the slot of an index for each row. */
    void locate(WindowBlock block, long[] indexes, int[] found) {
        int[] partitions = block.partitions();
        int rows = block.rows();
        for (int row = 0; row < rows; row++) {
            found[row] = slot(rings[partitions[row]], indexes[row]);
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

    private void append(boolean noteNewest, RowWriter writer) {
        WindowBlock block = reader.next();
        rings = fit(rings);
        floors = fit(floors);
        if (noteNewest) {
            newestIndexes = fit(newestIndexes);
            for (int row = 0; row < block.rows(); row++) {
                newestIndexes[block.partitions()[row]] = block.positions()[row] + 1;
            }
        }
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
        long[] ringOf = rings;
        long[] floorOf = floors;
        int[] found = slots;
        long last = lastIndex;
        long room = 0;
        for (int row = 0; row < rows; row++) {
            int partition = partitions[row];
            long index = positions[row] + 1;
            long ring = ringOf[partition];
            if (index > last) {
                found[row] = UNUSED_SLOT;
            } else {
                room |= (int) ring - (index - floorOf[partition]);
                found[row] = slot(ring, index);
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
        if (used + spaceFor(length) > capacity) {
            repack(spaceFor(length));
        }
        long old = rings[partition];
        long ring = (long) used << 32 | (length - 1);
        for (Plane plane : planes) {
            for (long at = floors[partition]; old != 0 && at <= floors[partition] + (int) old; at++) {
                plane.values[slot(ring, at)] = plane.values[slot(old, at)];
            }
        }
        rings[partition] = ring;
        used += (int) spaceFor(length);
        live += spaceFor(length) - (old == 0 ? 0 : spaceFor((int) old + 1));
    }

    /** Devices report in turn. Rings that lay a power of two apart would all compete for the same few cache lines. */
    private static long spaceFor(long length) {
        return length < MIN_PADDED_LENGTH ? length : length + SLOTS_PER_CACHE_LINE;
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
                used += (int) spaceFor((int) ring + 1);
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
