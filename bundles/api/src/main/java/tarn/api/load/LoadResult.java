package tarn.api.load;

import java.util.List;

/**
 * The result of loading a body, whose rows are durable.
 *
 * @param hash 32 hex digits, or "0" when streaming
 * @param errors the reasons for the first few rejected rows
 * @param copies how many members of the cluster hold the rows; 0 on a node that does not replicate
 */
public record LoadResult(String hash, long rows, boolean duplicate, long rejected, List<String> errors, int copies) {}
