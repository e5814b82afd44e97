package tarn.store.columnar.chunk;

import java.util.List;

/**
 * One way of grouping a chunk's rows, with a summary of each group: all rows together, by some tags, or by slices of
 * time.
 *
 * @param number from 1, within the chunk
 * @param sliceMicros the width of the slices, which are counted from 1970; 0 if the grouping is not by time
 */
public record Facet(int number, List<String> tags, long sliceMicros) {
    /** All of the chunk's rows as one group. */
    public static final Facet WHOLE = new Facet(1, List.of(), 0);

    /** Facets are numbered in four bits of a part's number. */
    static final int LAST_NUMBER = 15;
}
