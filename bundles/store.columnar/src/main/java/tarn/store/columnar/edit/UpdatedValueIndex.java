package tarn.store.columnar.edit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.query.Sort;
import tarn.api.store.RowSet;
import tarn.columns.codec.BlockCodec;
import tarn.columns.sort.BlockSorter;
import tarn.columns.spill.SpillFile;
import tarn.columns.vector.BlockOps;

/**
 * The new values of updated rows, found by row id. They are kept as encoded slices, each sorted and of one origin, in
 * memory up to a limit and then on disk. Once it is filled, any number of threads may read it.
 */
final class UpdatedValueIndex implements AutoCloseable {
    /** Values are sorted this many bytes at a time, so that even shuffled ones give slices of few chunks. */
    private static final long SORT_BYTES = 2 << 20;

    private static final int MAX_SLICE_ROWS = 4_096;
    private static final long MAX_SLICE_BYTES = 512 << 10;
    private static final long MAX_HEAP_BYTES = 2 << 20;

    private final List<ValueSlice> slices = new ArrayList<>();
    private final List<Block> unsorted = new ArrayList<>();
    private final SpillFile file = new SpillFile();
    private long unsortedBytes;
    private long heapBytes;

    /**
     * Values for some of an origin's rows from one {@code row_id} to another.
     *
     * @param edit the number of the edit that they belong to
     * @param bytes their size when decoded
     */
    record ValueSlice(int edit, int origin, long first, long last, int rows, long bytes, Supplier<Block> values) {}

    /** Adds an edit's values. Edits are added in their order. */
    void add(int edit, Rows values) {
        values.forEach(block -> {
            if (!unsorted.isEmpty() && !unsorted.get(0).schema().equals(block.schema())) {
                sortAndStore(edit);
            }
            if (block.rows() > 0) {
                unsorted.add(block);
                unsortedBytes += BlockOps.heapBytes(block);
            }
            if (unsortedBytes >= SORT_BYTES) {
                sortAndStore(edit);
            }
        });
        sortAndStore(edit);
    }

    /** The slices of one edit and those after it that may have values for some rows, in the order of the edits. */
    List<ValueSlice> find(RowPositions rows, int firstEdit) {
        return slices.stream()
                .filter(slice -> slice.edit() >= firstEdit && rows.hasAny(slice.origin(), slice.first(), slice.last()))
                .toList();
    }

    @Override
    public void close() {
        file.close();
    }

    private void sortAndStore(int edit) {
        if (unsorted.isEmpty()) {
            return;
        }
        Block block = BlockOps.concat(List.copyOf(unsorted));
        unsorted.clear();
        unsortedBytes = 0;
        int[] origins = RowSet.originsOf(block);
        int[] order = BlockSorter.sortedRowNumbers(
                block,
                RowSet.ID_COLUMNS.stream()
                        .map(column -> new Sort(block.names().indexOf(column.name()), false, true))
                        .toList());
        for (int from = 0, to; from < block.rows(); from = to) {
            to = from + 1;
            while (to < block.rows() && to - from < MAX_SLICE_ROWS && origins[order[to]] == origins[order[from]]) {
                to++;
            }
            Block slice = BlockOps.take(block, Arrays.copyOfRange(order, from, to), to - from);
            store(edit, origins[order[from]], slice);
        }
    }

    private void store(int edit, int origin, Block sorted) {
        Block slice = BlockOps.dropUnusedTexts(sorted);
        int rows = slice.rows();
        long bytes = BlockOps.heapBytes(slice);
        if (bytes > MAX_SLICE_BYTES && rows > 1) {
            store(edit, origin, BlockOps.copyRange(slice, 0, rows / 2));
            store(edit, origin, BlockOps.copyRange(slice, rows / 2, rows));
        } else {
            long[] rowIds = RowSet.rowIdsOf(slice);
            slices.add(new ValueSlice(edit, origin, rowIds[0], rowIds[rows - 1], rows, bytes, keep(slice)));
        }
    }

    private Supplier<Block> keep(Block slice) {
        byte[] encoded = BlockCodec.encode(slice);
        int length = encoded.length;
        if (heapBytes + length <= MAX_HEAP_BYTES) {
            heapBytes += length;
            return () -> BlockCodec.decode(encoded);
        }
        long position = file.bytes();
        file.append(encoded, length);
        return () -> read(position, length);
    }

    @SuppressWarnings("ByteBufferBackingArray") // The file allocates it.
    private Block read(long position, int length) {
        return BlockCodec.decode(file.read(position, length).array());
    }
}
