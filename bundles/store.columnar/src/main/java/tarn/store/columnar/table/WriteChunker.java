package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.columns.vector.BlockOps;
import tarn.store.columnar.encode.ChunkEncoder;
import tarn.store.columnar.metadata.DecodedSize;
import tarn.store.columnar.table.PendingChunks.UnplacedChunk;

/** Encodes a write's blocks into chunks as they arrive. It joins small blocks and splits large ones. */
final class WriteChunker {
    /** Buffered rows are encoded once they reach this fraction of a chunk. Joining more would not repay the copy. */
    private static final double FLUSH_FRACTION = 1.0 / 8;

    private final PendingChunks pending;
    private final TableLayout layout;
    private final int columnCount;
    private final List<UnplacedChunk> chunks = new ArrayList<>();
    private final List<Block> buffered = new ArrayList<>();
    private DecodedSize bufferedSize = DecodedSize.ZERO;

    private WriteChunker(TableLayout layout, int columnCount, PendingChunks pending) {
        this.pending = pending;
        this.layout = layout;
        this.columnCount = columnCount;
    }

    /** @param columnCount the most columns that the rows have */
    static List<UnplacedChunk> encode(Rows rows, TableLayout layout, int columnCount, PendingChunks pending) {
        WriteChunker chunker = new WriteChunker(layout, columnCount, pending);
        rows.forEach(chunker::add);
        chunker.flush();
        return chunker.chunks;
    }

    private void add(Block block) {
        if (block.rows() == 0) {
            return;
        }
        DecodedSize size = DecodedSize.of(block);
        if (bufferedSize.plus(size).inChunks(columnCount) > 1) {
            flush();
        }
        buffered.add(block);
        bufferedSize = bufferedSize.plus(size);
        if (bufferedSize.inChunks(columnCount) >= FLUSH_FRACTION) {
            flush();
        }
    }

    private void flush() {
        if (buffered.isEmpty()) {
            return;
        }
        Block rows = buffered.size() == 1 ? buffered.get(0) : layout.join(buffered);
        String timeColumn = layout.timeColumn();
        int chunkCount = (int) Math.ceil(bufferedSize.inChunks(columnCount));
        int rowsPerChunk = (rows.rows() + chunkCount - 1) / chunkCount;
        for (int from = 0; from < rows.rows(); from += rowsPerChunk) {
            Block slice = BlockOps.slice(rows, from, Math.min(rows.rows(), from + rowsPerChunk));
            chunks.add(pending.add(ChunkEncoder.encode(slice, timeColumn, ChunkEncoder.ChunkStage.WRITTEN)));
        }
        buffered.clear();
        bufferedSize = DecodedSize.ZERO;
    }
}
