package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.store.Write;
import tarn.columns.compute.Blocks;
import tarn.store.columnar.chunk.ChunkEncoder;
import tarn.store.columnar.chunk.Size;
import tarn.store.columnar.chunk.TimeGrid;

/** Encodes a write's blocks as they come, joining small ones and splitting large ones. */
final class Chunker {
    /** A block this large gains too little from being copied onto another. */
    private static final double LARGE_ENOUGH = 1.0 / 8;

    private final Draft draft;
    private final String timeColumn;
    private final int width;
    private final List<Draft.Unplaced> chunks = new ArrayList<>();
    private final List<Block> waiting = new ArrayList<>();
    private Size waitingSize = Size.ZERO;

    private Chunker(Write write, Draft draft) {
        this.draft = draft;
        this.timeColumn = TimeGrid.column(write.schema());
        this.width = write.schema().columns().size();
    }

    static List<Draft.Unplaced> encode(Write write, Draft draft) {
        Chunker chunker = new Chunker(write, draft);
        write.rows().forEach(chunker::add);
        chunker.flush();
        return chunker.chunks;
    }

    private void add(Block block) {
        if (block.rows() == 0) {
            return;
        }
        Size size = Size.of(block);
        if (waitingSize.plus(size).chunks(width) > 1) {
            flush();
        }
        waiting.add(block);
        waitingSize = waitingSize.plus(size);
        if (waitingSize.chunks(width) >= LARGE_ENOUGH) {
            flush();
        }
    }

    private void flush() {
        if (waiting.isEmpty()) {
            return;
        }
        Block rows = Blocks.concat(waiting);
        int pieces = (int) Math.ceil(waitingSize.chunks(width));
        int step = (rows.rows() + pieces - 1) / pieces;
        for (int from = 0; from < rows.rows(); from += step) {
            Block piece = Blocks.slice(rows, from, Math.min(rows.rows(), from + step));
            chunks.add(draft.add(ChunkEncoder.encode(piece, timeColumn, ChunkEncoder.Stage.WRITTEN)));
        }
        waiting.clear();
        waitingSize = Size.ZERO;
    }
}
