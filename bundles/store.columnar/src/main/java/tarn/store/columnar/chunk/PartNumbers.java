package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.List;
import tarn.store.columnar.metadata.ChunkDirectory;
import tarn.store.columnar.metadata.GroupingSet;

/** Tells which parts a chunk or rollup has. */
public final class PartNumbers {

    private PartNumbers() {}

    /** Whether a part is a summary, which can be recomputed from the chunk's rows. */
    public static boolean isSummary(int number) {
        return number > ChunkDirectory.MAX_SLOT;
    }

    /** The numbers of the other parts that a directory lists. */
    public static List<Integer> listedIn(byte[] directoryBytes, Chunk chunk, boolean rollup) {
        List<Integer> numbers = new ArrayList<>();
        if (chunk.stats().packed()) {
            return numbers;
        }
        ChunkDirectory directory = ChunkDirectory.decode(directoryBytes);
        if (!rollup) {
            directory.columns().values().forEach(column -> numbers.add(column.slot()));
        }
        for (GroupingSet groupingSet : directory.groupingSets()) {
            numbers.add(ChunkDirectory.groupsPart(groupingSet));
            directory.columns().values().stream()
                    .filter(column -> column.isSummarisedBy(groupingSet))
                    .forEach(column -> numbers.add(ChunkDirectory.summaryPart(groupingSet, column.slot())));
        }
        return numbers;
    }
}
