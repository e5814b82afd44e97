package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.List;

/** Neighbouring chunks under one outline, so that a query for recent rows passes over most of a long table at once. */
public record Stretch(Outline outline, List<Chunk> chunks) {
    private static final int MOST_CHUNKS = 32;

    public static List<Stretch> of(List<Chunk> chunks) {
        List<Stretch> stretches = new ArrayList<>();
        for (int from = 0; from < chunks.size(); from += MOST_CHUNKS) {
            List<Chunk> some = List.copyOf(chunks.subList(from, Math.min(chunks.size(), from + MOST_CHUNKS)));
            stretches.add(new Stretch(Outline.of(some), some));
        }
        return stretches;
    }
}
