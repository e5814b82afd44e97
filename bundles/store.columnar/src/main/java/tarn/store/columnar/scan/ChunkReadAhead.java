package tarn.store.columnar.scan;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.memory.QueryMemoryScope;
import tarn.kit.concurrent.OrderedTaskQueue;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.scan.ChunkSelector.ChunkResult;

/**
 * Gives the selected rows of chunks in order, while other cores decode the next ones.
 *
 * <p>Memory is reserved before rows are decoded. A chunk is filtered first, and if more rows pass than there is memory
 * for, it is read again once there is. So a query that selects few rows never waits for memory.
 */
final class ChunkReadAhead implements AutoCloseable {
    private static final long INITIAL_BYTES_PER_CHUNK = 16 << 10;
    private static final int MAX_CHUNKS_AHEAD = 16 * ParallelRunner.MAX_WORKERS;

    /** Small results are read further ahead, up to this much, so that threads seldom wait for each other. */
    private static final long SMALL_RESULTS_BYTES = 512 << 10;

    private final List<Chunk> chunks;
    private final TableScan scan;
    private final ChunkTask task;
    private final QueryMemoryScope scope = QueryMemoryScope.current();
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final OrderedTaskQueue<ChunkResult> results;
    private long bytesPerChunk = INITIAL_BYTES_PER_CHUNK;
    private int maxAhead = MAX_CHUNKS_AHEAD;
    private int ahead;
    private int next;

    /** Selects the rows of one chunk, on any thread. */
    interface ChunkTask {
        ChunkResult select(int index, ChunkReader chunk, long maxBytes);
    }

    /** A select with a limit starts slowly, since the first chunk alone often satisfies it. */
    ChunkReadAhead(TableScan scan, List<Chunk> chunks, boolean limited, ChunkTask task) {
        this.scan = scan;
        this.chunks = chunks;
        this.task = task;
        results = new OrderedTaskQueue<>(scan.runnerFor(chunks));
        ahead = limited ? 1 : MAX_CHUNKS_AHEAD;
    }

    /** The rows of the next chunk, or null if it has none. They count against the budget until the next call. */
    @Nullable
    Block next() {
        while (true) {
            while (results.size() < Math.min(ahead, maxAhead) && next + results.size() < chunks.size()) {
                start(next + results.size(), bytesPerChunk);
            }
            ChunkResult result = results.take();
            if (result.neededBytes() == 0) {
                next++;
                ahead = Math.min(MAX_CHUNKS_AHEAD, ahead + 1);
                if (result.scanned()) {
                    scan.countScanned();
                }
                return result.rows();
            }
            results.close();
            reserve(result.neededBytes() + result.neededBytes() / 8);
        }
    }

    @Override
    public void close() {
        results.close();
        memory.close();
    }

    private void start(int index, long maxBytes) {
        results.add(() -> scope.call(() -> task.select(index, scan.reader(chunks.get(index)), maxBytes)));
    }

    /** Reading ahead is no use while other queries keep the cores busy, and must leave memory for the operators. */
    private void reserve(long bytes) {
        memory.close();
        memory.growBuffer(bytes);
        bytesPerChunk = bytes;
        long wanted = Math.max(2L * ParallelRunner.MAX_WORKERS, SMALL_RESULTS_BYTES / bytes);
        long affordable = MemoryBudget.used() < MemoryBudget.limit() / 4 ? MemoryBudget.limit() / 6 / bytes : 1;
        int count = (int) Math.min(Math.min(wanted, affordable), Math.min(MAX_CHUNKS_AHEAD, chunks.size() - next));
        maxAhead = count > 1 && memory.tryGrow((count - 1) * bytes) ? count : 1;
    }
}
