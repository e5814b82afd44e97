package tarn.query.engine.window;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.spill.BlockBuffer;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowRows;

/** Some whole partitions of sorted rows. A long partition goes to disk. */
final class PartitionBatch implements WindowRows.Sorted, AutoCloseable {
    private final List<Expr.Ref> columns;
    private final Cancellation cancellation;

    /** Each block ends with its rows' partitions and peers. */
    private final BlockBuffer blocks = new BlockBuffer();

    private long[] starts = new long[16];
    private long[] sizes = new long[16];
    private int count;
    private long firstRun;

    PartitionBatch(List<Expr.Ref> columns, Cancellation cancellation) {
        this.cancellation = cancellation;
        this.columns = columns;
    }

    long rows() {
        return blocks.rows();
    }

    long spilledBytes() {
        return blocks.spilledBytes();
    }

    /** How many of the next rows still belong to the batch's last partition. */
    int endOfLastPartition(long[] runs) {
        int end = 0;
        while (end < runs.length && runs[end] < firstRun + count) {
            end++;
        }
        return end;
    }

    /** Adds a range of rows, given the {@link KeyRuns} of their partitions and of their peers. */
    void add(Block block, long[] runs, long[] peers, int from, int to) {
        if (from == to) {
            return;
        }
        firstRun = count == 0 ? runs[from] : firstRun;
        int newCount = (int) (runs[to - 1] - firstRun) + 1;
        if (sizes.length < newCount) {
            sizes = Arrays.copyOf(sizes, 2 * newCount);
            starts = Arrays.copyOf(starts, 2 * newCount);
        }
        for (int row = from; row < to; row++) {
            sizes[(int) (runs[row] - firstRun)]++;
        }
        for (int partition = Math.max(1, count); partition < newCount; partition++) {
            starts[partition] = starts[partition - 1] + sizes[partition - 1];
        }
        count = newCount;
        List<Vector> vectors = new ArrayList<>(block.vectors());
        vectors.add(new Vector.Longs(ColumnType.INT, runs, null));
        vectors.add(new Vector.Longs(ColumnType.INT, peers, null));
        blocks.add(BlockOps.slice(BlockOps.of(block.rows(), vectors), from, to));
    }

    @Override
    public Iterator<WindowBlock> read() {
        Iterator<Block> stored = blocks.iterator();
        return new Iterator<>() {
            private long firstRow;

            @Override
            public boolean hasNext() {
                return stored.hasNext();
            }

            @Override
            public WindowBlock next() {
                WindowBlock block = restore(stored.next(), firstRow);
                firstRow += block.rows();
                return block;
            }
        };
    }

    private WindowBlock restore(Block block, long firstRow) {
        int width = block.vectors().size();
        long[] runs = VectorOps.longs(block.vectors().get(width - 2));
        int[] partitions = new int[block.rows()];
        long[] positions = new long[block.rows()];
        for (int row = 0; row < partitions.length; row++) {
            partitions[row] = (int) (runs[row] - firstRun);
            positions[row] = firstRow + row - starts[partitions[row]];
        }
        List<String> names = new ArrayList<>(block.names());
        for (int column = 0; column < columns.size(); column++) {
            names.set(column, columns.get(column).name());
        }
        return new WindowBlock(
                new Block(block.rows(), names, block.vectors()),
                firstRow,
                partitions,
                positions,
                VectorOps.longs(block.vectors().get(width - 1)));
    }

    @Override
    public int partitionCount() {
        return count;
    }

    @Override
    public long[] partitionSizes() {
        return sizes;
    }

    @Override
    public long[] partitionStarts() {
        return starts;
    }

    @Override
    public Cancellation cancellation() {
        return cancellation;
    }

    @Override
    public void close() {
        blocks.close();
    }
}
