package tarn.store.columnar.chunk;

import java.util.List;

/**
 * Summaries of a run of settled chunks together. They are stored, and read, as a chunk that has no columns.
 *
 * @param summary has the position of the first chunk, and the outline of them all
 */
public record Rollup(Chunk summary, List<Chunk> chunks) {
    public static Rollup of(long id, List<Chunk> chunks) {
        return new Rollup(new Chunk(id, chunks.get(0).position(), Outline.of(chunks)), List.copyOf(chunks));
    }

    public long first() {
        return summary.position();
    }

    public long last() {
        return chunks.get(chunks.size() - 1).position();
    }
}
