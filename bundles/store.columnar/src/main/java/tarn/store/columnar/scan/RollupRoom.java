package tarn.store.columnar.scan;

import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import tarn.api.query.Expr;
import tarn.columns.compute.MemoryBudget;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.Facet;

/**
 * Bounds the heap that the rollups being read take together. One may have been made on a larger heap than this, and its
 * chunks can always be read in its place.
 */
final class RollupRoom {
    /** About what one group's tag, or its summary of one column, takes once decoded. */
    private static final long BYTES_PER_CELL = 64;

    private static final AtomicLong USED = new AtomicLong();

    private RollupRoom() {}

    /** Runs a reading of some columns and returns its result, or false if there is no room for it now. */
    static boolean read(ChunkReader rollup, Set<Expr.Ref> columns, BooleanSupplier reading) {
        long bytes = 0;
        for (Facet facet : rollup.facets()) {
            for (Expr.Ref column : columns) {
                if (facet.tags().contains(column.name())) {
                    bytes += BYTES_PER_CELL * facet.rows() * (facet.tags().size() + columns.size());
                    break;
                }
            }
        }
        try {
            return USED.addAndGet(bytes) <= MemoryBudget.limit() / 2 && reading.getAsBoolean();
        } finally {
            USED.addAndGet(-bytes);
        }
    }
}
