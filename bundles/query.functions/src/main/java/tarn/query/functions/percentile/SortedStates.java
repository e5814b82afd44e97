package tarn.query.functions.percentile;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.columns.vector.VectorOps;

/** One group's partial rows in order, each a value and how often it occurs. */
record SortedStates(Rows states) {
    long count() {
        long[] count = {0};
        states.forEach(block ->
                count[0] += Arrays.stream(countsOf(block), 0, block.rows()).sum());
        return count[0];
    }

    /** The value of a rank, counted from 0 and less than the count. */
    Object valueAt(long rank) {
        @Nullable Object[] found = new Object[1];
        long[] before = {0};
        states.forEach(block -> {
            long[] counts = countsOf(block);
            for (int row = 0; row < block.rows() && before[0] <= rank; row++) {
                before[0] += counts[row];
                if (before[0] > rank) {
                    found[0] = block.vectors().get(0).get(row);
                }
            }
        });
        return Objects.requireNonNull(found[0]);
    }

    private static long[] countsOf(Block block) {
        return VectorOps.longs(block.vectors().get(1));
    }
}
