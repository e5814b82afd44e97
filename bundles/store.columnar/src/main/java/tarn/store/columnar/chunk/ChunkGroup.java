package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.List;
import tarn.store.columnar.metadata.ChunkStats;

/** Consecutive chunks and their combined statistics, which let a scan skip or accept them all with one test. */
public record ChunkGroup(ChunkStats stats, List<Chunk> chunks) {
    private static final int MAX_CHUNKS = 32;

    public static List<ChunkGroup> of(List<Chunk> chunks) {
        List<ChunkGroup> groups = new ArrayList<>();
        for (int from = 0; from < chunks.size(); from += MAX_CHUNKS) {
            List<Chunk> members = List.copyOf(chunks.subList(from, Math.min(chunks.size(), from + MAX_CHUNKS)));
            groups.add(new ChunkGroup(Chunk.combinedStats(members), members));
        }
        return groups;
    }
}
