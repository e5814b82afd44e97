package tarn.query.engine.print;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;

/**
 * Rows {@code from} up to {@code to} of a block of the result.
 *
 * @param cast the values that replace the vectors of columns with casts, by position; the first is for row {@code from}
 */
public record Page(Block block, int from, int to, Map<Integer, List<@Nullable Object>> cast) {
    public int rows() {
        return to - from;
    }
}
