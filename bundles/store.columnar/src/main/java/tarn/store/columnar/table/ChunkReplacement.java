package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.columns.vector.BlockOps;
import tarn.kit.concurrent.OrderedTaskQueue;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.encode.ChunkEncoder;
import tarn.store.columnar.encode.ChunkEncoder.ChunkStage;
import tarn.store.columnar.metadata.DecodedSize;
import tarn.store.columnar.table.PendingChunks.UnplacedChunk;

/**
 * Prepares the chunks that take the places of some of a table's, for one commit. It encodes on several cores if the
 * heap allows. The caller holds the table's rewrite lock.
 */
final class ChunkReplacement implements AutoCloseable {
    /** A chunk that is being rewritten is in memory several times over. */
    private static final long HEAP_PER_REWRITE = 80L << 20;

    private static final long MAX_QUEUED =
            Math.min(2L * ParallelRunner.MAX_WORKERS, Runtime.getRuntime().maxMemory() / HEAP_PER_REWRITE);

    /** Rows that have grown to this many chunks' worth are split. */
    private static final double MAX_GROWTH = 1.5;

    private final TableLayout layout;
    private final PendingChunks pending;
    private final OrderedTaskQueue<List<Chunk>> queue;
    private final List<Chunk> removed = new ArrayList<>();
    private final List<Chunk> added = new ArrayList<>();

    /** Without a runner, it uses only the caller's thread. */
    ChunkReplacement(TableLayout layout, PendingChunks pending, @Nullable ParallelRunner runner) {
        this.layout = layout;
        this.pending = pending;
        this.queue = new OrderedTaskQueue<>(runner);
    }

    void remove(Chunk chunk) {
        removed.add(chunk);
    }

    /** Replaces a chunk with some rows, which must be no more than it had. They may be read on another thread. */
    void replace(Chunk chunk, ChunkStage stage, Rows rows) {
        removed.add(chunk);
        queue.add(() -> {
            List<UnplacedChunk> chunks = new ArrayList<>();
            rows.forEach(block -> encode(block, stage, chunks));
            return PendingChunks.assignPositions(chunks, chunk.position());
        });
        while (queue.size() >= Math.max(1, MAX_QUEUED)) {
            added.addAll(queue.take());
        }
    }

    /** The stage at which a chunk's rows are encoded again. */
    static ChunkStage stageOf(Chunk chunk) {
        return chunk.stats().sealed() ? ChunkStage.SEALED : ChunkStage.MERGED;
    }

    List<Chunk> removed() {
        return removed;
    }

    /** Waits until all are encoded. */
    List<Chunk> added() {
        while (queue.size() > 0) {
            added.addAll(queue.take());
        }
        return added;
    }

    @Override
    public void close() {
        queue.close();
    }

    private void encode(Block source, ChunkStage stage, List<UnplacedChunk> chunks) {
        if (source.rows() == 0) {
            return;
        }
        Block rows = layout.join(List.of(source));
        if (rows.rows() > 1 && DecodedSize.of(rows).inChunks(rows.names().size()) > MAX_GROWTH) {
            encode(BlockOps.slice(rows, 0, rows.rows() / 2), stage, chunks);
            encode(BlockOps.slice(rows, rows.rows() / 2, rows.rows()), stage, chunks);
        } else {
            chunks.add(pending.add(ChunkEncoder.encode(rows, layout.timeColumn(), stage)));
        }
    }
}
