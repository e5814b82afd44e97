package tarn.query.engine.catalog;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import tarn.kit.concurrent.BoundedCache;
import tarn.query.engine.task.QualifiedTableName;

/** Remembers tables' row counts for a while. They only order joins, so an old count does no harm. */
public final class RowCountCache {
    private static final int MAX_TABLES = 1_024;
    private static final long MIN_LIFE_NANOS = TimeUnit.SECONDS.toNanos(10);

    /** A row store counts slowly, so a count is kept for this many times as long as it took. */
    private static final int LIFE_FACTOR = 1_000;

    private volatile BoundedCache<CountKey, RowCount> counts = new BoundedCache<>(MAX_TABLES);

    private record CountKey(List<QualifiedTableName> tables, String destination) {}

    private record RowCount(long rows, long expiresNanos) {}

    /** Forgets all counts, after a statement that may have changed one greatly. */
    public void clear() {
        counts = new BoundedCache<>(MAX_TABLES);
    }

    public long rows(List<QualifiedTableName> tables, String destination, LongSupplier counter) {
        CountKey key = new CountKey(tables, destination);
        RowCount count = counts.get(key);
        long start = System.nanoTime();
        if (count == null || start - count.expiresNanos() > 0) {
            long rows = counter.getAsLong();
            long end = System.nanoTime();
            count = new RowCount(rows, end + Math.max(MIN_LIFE_NANOS, (end - start) * LIFE_FACTOR));
            counts.put(key, count);
        }
        return count.rows();
    }
}
