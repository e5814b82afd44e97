package tarn.operator.batch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.columns.vector.BlockOps;

/**
 * The rows of one commit to one table, with their system columns. Small blocks are joined, so that the store sees one
 * block for many one-row requests.
 *
 * @param after the {@code row_id} before the first row
 */
public record StampedRows(List<BatchRows> parts, int member, long after, long insertMicros) implements Rows {
    private static final int SMALL_BLOCK_ROWS = 1_024;
    private static final int MAX_JOINED_CELLS = 1 << 16;
    /** Bounds the memory of a joined block, since even a few rows can hold long texts. */
    private static final long MAX_JOINED_BYTES = 4 << 20;

    private static final List<String> SYSTEM_NAMES =
            Column.SYSTEM.stream().map(Column::name).toList();

    /** One caller's rows, and the batch that they belong to. */
    public record BatchRows(Rows rows, long batchId) {}

    @Override
    public void forEach(Consumer<Block> reader) {
        SystemColumnStamper stamper = new SystemColumnStamper(reader);
        for (BatchRows part : parts) {
            part.rows().forEach(block -> stamper.add(block, part.batchId()));
        }
        stamper.flush();
    }

    /** A schema without its system columns. */
    public static Schema userColumns(Schema schema) {
        return new Schema(
                schema.columns().stream()
                        .filter(column -> !Column.SYSTEM.contains(column))
                        .toList(),
                schema.properties());
    }

    /** The values of one of the integer system columns of a stamped block. */
    public static long[] longValues(Block block, Column column) {
        return ((Vector.Longs) Objects.requireNonNull(block.find(column.name()))).values();
    }

    private final class SystemColumnStamper {
        private final Consumer<Block> reader;
        private final List<Block> blocks = new ArrayList<>();
        private final List<Long> batchIds = new ArrayList<>();
        private long cells;
        private long bytes;
        private long lastRowId = after;

        SystemColumnStamper(Consumer<Block> reader) {
            this.reader = reader;
        }

        void add(Block block, long batchId) {
            if (block.rows() == 0) {
                return;
            }
            long size = block.rows() > SMALL_BLOCK_ROWS ? MAX_JOINED_BYTES : BlockOps.heapBytes(block);
            boolean large = size >= MAX_JOINED_BYTES;
            if (large) {
                flush();
            }
            blocks.add(block);
            batchIds.add(batchId);
            cells += (long) block.rows() * (1 + block.vectors().size());
            bytes += size;
            if (bytes >= MAX_JOINED_BYTES || cells >= MAX_JOINED_CELLS) {
                flush();
            }
        }

        void flush() {
            if (blocks.isEmpty()) {
                return;
            }
            Block joined = blocks.size() == 1 ? blocks.get(0) : BlockOps.concat(blocks);
            List<String> names = new ArrayList<>(SYSTEM_NAMES);
            names.addAll(joined.names());
            List<Vector> vectors = systemVectors(joined.rows());
            vectors.addAll(joined.vectors());
            blocks.clear();
            batchIds.clear();
            cells = 0;
            bytes = 0;
            reader.accept(new Block(joined.rows(), names, vectors));
        }

        private List<Vector> systemVectors(int rows) {
            long[] rowIds = new long[rows];
            for (int row = 0; row < rows; row++) {
                rowIds[row] = lastRowId + 1 + row;
            }
            lastRowId += rows;
            long[] times = new long[rows];
            Arrays.fill(times, insertMicros);
            long[] batches = new long[rows];
            int start = 0;
            for (int i = 0; i < blocks.size(); i++) {
                int end = start + blocks.get(i).rows();
                Arrays.fill(batches, start, end, batchIds.get(i));
                start = end;
            }
            return new ArrayList<>(List.of(
                    new Vector.Longs(ColumnType.INT, rowIds, null),
                    new Vector.Longs(ColumnType.TIMESTAMP, times, null),
                    new Vector.Texts(ColumnType.TEXT, new int[rows], new String[] {Integer.toString(member)}, null),
                    new Vector.Longs(ColumnType.INT, batches, null)));
        }
    }
}
