package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.List;

/** Which parts a chunk or rollup has. */
public final class PartNumbers {
    public static final int DIRECTORY = Directory.PART;

    private PartNumbers() {}

    /** Whether a part can be made again from the chunk's rows. */
    public static boolean isSummary(int number) {
        return number > Directory.LAST_SLOT;
    }

    /** The numbers of the parts after the first, which names them. */
    public static List<Integer> after(byte[] first, Chunk chunk, boolean rollup) {
        List<Integer> numbers = new ArrayList<>();
        if (chunk.outline().packed()) {
            return numbers;
        }
        Directory directory = Directory.decode(first);
        if (!rollup) {
            directory.columns().values().forEach(column -> numbers.add(column.slot()));
        }
        for (Facet facet : directory.facets()) {
            numbers.add(Directory.groupsPart(facet));
            directory.columns().values().stream()
                    .filter(column -> column.summarisedBy(facet))
                    .forEach(column -> numbers.add(Directory.summaryPart(facet, column.slot())));
        }
        return numbers;
    }
}
