package tarn.columns.spill;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockConcatenator;
import tarn.columns.vector.BlockOps;

/**
 * Rows on disk, split by a hash of their keys. Rows with equal keys, nulls included, are in the same partition of all
 * instances that have the same count and level, provided that the keys have the same types. A partition keeps its rows
 * in the order in which they were added. All blocks must have the same columns. Not thread-safe.
 */
public final class SpillPartitions implements AutoCloseable {
    /** Rows are collected until each partition would get about this much, if memory allows. */
    private static final long SLICE_BYTES = 32 << 10;

    private static final long MIN_PENDING_BYTES = 128 << 10;
    private static final long MAX_READ_BYTES = 256 << 10;

    private final SpillFile[] files;
    private final long[] rows;
    private final PartitionHasher hasher;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final BlockConcatenator pending = new BlockConcatenator();
    private final List<int[]> pendingPartitions = new ArrayList<>();
    private long pendingBytes;

    /** To split a partition that is still too large, add its rows to an instance of the next level. */
    public SpillPartitions(int count, int level) {
        files = new SpillFile[count];
        Arrays.setAll(files, partition -> new SpillFile());
        rows = new long[count];
        hasher = new PartitionHasher(level);
    }

    public int count() {
        return files.length;
    }

    /** The partition in which each row with these keys belongs. */
    public int[] partitionsOf(List<Vector> keys, int rowCount) {
        return hasher.partitionsOf(keys, rowCount, files.length);
    }

    /** Adds a block, whose arrays must not be reused. The keys have one value for each row, and are not stored. */
    public void add(Block block, List<Vector> keys) {
        if (block.rows() == 0) {
            return;
        }
        int[] partitions = partitionsOf(keys, block.rows());
        for (int partition : partitions) {
            rows[partition]++;
        }
        long bytes = pending.extraBytes(block) + 8L * block.rows();
        pending.add(block);
        pendingPartitions.add(partitions);
        pendingBytes += bytes;
        // Joining the pending blocks makes a second copy of them.
        if (pendingBytes >= SLICE_BYTES * files.length
                || (pendingBytes > MIN_PENDING_BYTES && !memory.tryGrow(2 * pendingBytes - memory.bytes()))) {
            flush();
        }
    }

    public long rows(int partition) {
        return rows[partition];
    }

    /** The bytes written to all partitions, also after closing. */
    public long bytes() {
        return Arrays.stream(files).mapToLong(SpillFile::bytes).sum();
    }

    /** A partition's rows, in blocks that are never empty. It may be read any number of times. */
    public Iterable<Block> partition(int partition) {
        flush();
        return () -> coalesce(files[partition].iterator());
    }

    /** Frees the disk space of a partition that will not be read again. */
    public void discard(int partition) {
        flush();
        files[partition].close();
    }

    /** Writes the rows that are still in memory. Reading does so too. */
    public void flush() {
        if (pending.rows() == 0) {
            return;
        }
        Block joined = pending.build();
        int[] ends = new int[files.length + 1];
        for (int[] partitions : pendingPartitions) {
            for (int partition : partitions) {
                ends[partition + 1]++;
            }
        }
        for (int partition = 0; partition < files.length; partition++) {
            ends[partition + 1] += ends[partition];
        }
        int[] positions = new int[joined.rows()];
        int row = 0;
        for (int[] partitions : pendingPartitions) {
            for (int partition : partitions) {
                positions[ends[partition]++] = row++;
            }
        }
        pendingPartitions.clear();
        int step = BlockOps.maxRowsFor(joined.vectors().size());
        for (int partition = 0, from = 0; partition < files.length; partition++) {
            while (from < ends[partition]) {
                int to = Math.min(ends[partition], from + step);
                files[partition].write(BlockOps.take(joined, Arrays.copyOfRange(positions, from, to), to - from));
                from = to;
            }
        }
        pendingBytes = 0;
        memory.close();
    }

    @Override
    public void close() {
        pending.clear();
        memory.close();
        Arrays.stream(files).forEach(SpillFile::close);
    }

    private static Iterator<Block> coalesce(Iterator<Block> slices) {
        BlockConcatenator joined = new BlockConcatenator();
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return slices.hasNext();
            }

            @Override
            public Block next() {
                long bytes = 0;
                do {
                    Block slice = slices.next();
                    bytes += joined.extraBytes(slice);
                    joined.add(slice);
                } while (slices.hasNext() && joined.rows() < BlockOps.MAX_ROWS / 2 && bytes < MAX_READ_BYTES);
                return joined.build();
            }
        };
    }
}
