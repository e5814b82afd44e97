package tarn.store.columnar.chunk;

import tarn.api.query.Expr;
import tarn.store.columnar.metadata.ChunkStats;
import tarn.store.columnar.metadata.ColumnRange;

/** Some of a table's rows, which never change once they are stored. */
public final class Chunk {
    private final long id;
    private final long position;
    private final ChunkStats stats;

    /** Kept here so that a hit takes no lock and no hashing. Replaced only by {@link PartCache}. */
    volatile PartCache.ChunkCacheEntries cacheEntries = PartCache.NO_ENTRIES;

    /** The position orders a table's chunks, and leaves room for one per row. */
    public Chunk(long id, long position, ChunkStats stats) {
        this.id = id;
        this.position = position;
        this.stats = stats;
    }

    public long id() {
        return id;
    }

    public long position() {
        return position;
    }

    public ChunkStats stats() {
        return stats;
    }

    public int rows() {
        return (int) stats.size().rows();
    }

    /** What is known of a column without reading anything. */
    public ColumnRange knownRange(Expr.Ref column) {
        return stats.range(column);
    }
}
