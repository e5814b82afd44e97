package tarn.api.load;

import java.util.List;
import java.util.Map;

/**
 * The result of loading a body, whose rows are durable.
 *
 * @param hash 32 hex digits, or "0" when streaming
 * @param remaining of a duplicate: how many of its rows are still stored. A publisher cannot tell, and gives them all.
 * @param errors the reasons for the first few rejected rows
 * @param copies how many members of the cluster hold the rows; 0 on a node that does not replicate
 * @param keptAsText how many values went to each companion column. With several tables, a name starts with its table's.
 * @param notices about the rows that were stored, but stay out of a materialized view
 */
public record LoadResult(
        String hash,
        long rows,
        boolean duplicate,
        long remaining,
        long rejected,
        List<String> errors,
        int copies,
        Map<String, Long> keptAsText,
        List<String> notices) {
    /** A result in which every value fitted its column, and no row is known to be gone. */
    public LoadResult(String hash, long rows, boolean duplicate, long rejected, List<String> errors, int copies) {
        this(hash, rows, duplicate, rows, rejected, errors, copies, Map.of(), List.of());
    }
}
