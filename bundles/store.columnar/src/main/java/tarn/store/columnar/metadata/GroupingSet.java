package tarn.store.columnar.metadata;

import java.util.List;

/**
 * One way of grouping a chunk's rows for summaries: all rows together, by some tags, or by slices of time.
 *
 * @param number from 1, within the chunk
 * @param sliceMicros the width of the time slices, which are aligned to 1970; 0 if the grouping is not by time
 * @param rows the length of its summaries in a rollup; 0 in a chunk, whose summaries are always small
 */
public record GroupingSet(int number, List<String> tags, long sliceMicros, int rows) {
    /** All of the chunk's rows as one group. */
    public static final GroupingSet ALL_ROWS = new GroupingSet(1, List.of(), 0);

    /** A part's number has four bits for the grouping set. */
    public static final int MAX_NUMBER = 15;

    public GroupingSet(int number, List<String> tags, long sliceMicros) {
        this(number, tags, sliceMicros, 0);
    }
}
