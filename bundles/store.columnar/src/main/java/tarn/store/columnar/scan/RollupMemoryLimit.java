package tarn.store.columnar.scan;

import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import tarn.api.query.Expr;
import tarn.columns.memory.MemoryBudget;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.metadata.GroupingSet;

/**
 * Bounds the heap that the rollups being read take together. One may have been made on a larger heap than this, and its
 * chunks can always be read in its place.
 */
final class RollupMemoryLimit {
    /** About what one group's tag, or its summary of one column, takes once decoded. */
    private static final long BYTES_PER_CELL = 64;

    private static final AtomicLong USED_BYTES = new AtomicLong();

    private RollupMemoryLimit() {}

    /** Runs a reading of some columns and returns its result, or false if there is no room for it now. */
    static boolean tryRead(ChunkReader rollup, Set<Expr.Ref> columns, BooleanSupplier read) {
        long bytes = 0;
        for (GroupingSet groupingSet : rollup.groupingSets()) {
            for (Expr.Ref column : columns) {
                if (groupingSet.tags().contains(column.name())) {
                    bytes += BYTES_PER_CELL
                            * groupingSet.rows()
                            * (groupingSet.tags().size() + columns.size());
                    break;
                }
            }
        }
        try {
            return USED_BYTES.addAndGet(bytes) <= MemoryBudget.limit() / 2 && read.getAsBoolean();
        } finally {
            USED_BYTES.addAndGet(-bytes);
        }
    }
}
