package tarn.store.columnar.scan;

import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import tarn.api.query.Expr;
import tarn.columns.memory.MemoryBudget;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.metadata.GroupingSet;

/**
 * Limits the total heap used by the rollups that are being read. A rollup may have been built on a larger heap, and a
 * scan can always read its chunks instead.
 */
final class RollupMemoryLimit {
    /** The approximate decoded size of one tag or one column summary, for one group. */
    private static final long BYTES_PER_CELL = 64;

    private static final AtomicLong USED_BYTES = new AtomicLong();

    private RollupMemoryLimit() {}

    /**
     * Runs a read of some columns and returns its result. Returns false without running it if there is not enough
     * memory.
     */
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
