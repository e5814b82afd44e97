package tarn.store.columnar.rollup;

import java.util.List;
import tarn.store.columnar.chunk.Chunk;

/**
 * Summaries over a run of sealed chunks. They are stored and read as a chunk that has no column values.
 *
 * @param summary that chunk, which has the position of the run's first chunk and the statistics of the whole run
 */
public record Rollup(Chunk summary, List<Chunk> chunks) {
    public static Rollup of(long id, List<Chunk> chunks) {
        return new Rollup(new Chunk(id, chunks.get(0).position(), Chunk.combinedStats(chunks)), List.copyOf(chunks));
    }

    public long firstPosition() {
        return summary.position();
    }

    public long lastPosition() {
        return chunks.get(chunks.size() - 1).position();
    }
}
