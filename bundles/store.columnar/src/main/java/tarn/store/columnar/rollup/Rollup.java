package tarn.store.columnar.rollup;

import java.util.List;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.metadata.ChunkStats;

/**
 * Summaries of a run of settled chunks together. They are stored, and read, as a chunk that has no columns.
 *
 * @param summary has the position of the first chunk, and the outline of them all
 */
public record Rollup(Chunk summary, List<Chunk> chunks) {
    public static Rollup of(long id, List<Chunk> chunks) {
        return new Rollup(new Chunk(id, chunks.get(0).position(), ChunkStats.of(chunks)), List.copyOf(chunks));
    }

    public long firstPosition() {
        return summary.position();
    }

    public long lastPosition() {
        return chunks.get(chunks.size() - 1).position();
    }
}
