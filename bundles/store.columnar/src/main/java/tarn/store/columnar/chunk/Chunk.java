package tarn.store.columnar.chunk;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.api.store.RowSet;
import tarn.store.columnar.metadata.ChunkStats;
import tarn.store.columnar.metadata.ColumnRange;
import tarn.store.columnar.metadata.OriginSpan;

/**
 * An immutable set of a table's rows. This object holds its identity and statistics; {@link ChunkReader} reads the
 * rows.
 */
public final class Chunk {
    private final long id;
    private final long position;
    private final ChunkStats stats;

    /**
     * The chunk's cached parts. They are kept here so that a cache hit needs no lock or hashing. Only {@link PartCache}
     * writes this.
     */
    volatile PartCache.ChunkCacheEntries cacheEntries = PartCache.NO_ENTRIES;

    /** Known once an edit has read the row ids in vain. The range of all origins' ids together can be far wider. */
    private volatile @Nullable List<OriginSpan> originSpans;

    /** The position orders the chunks of a table. Each row takes one position. */
    public Chunk(long id, long position, ChunkStats stats) {
        this.id = id;
        this.position = position;
        this.stats = stats;
    }

    /** The statistics of one or more chunks' rows together. */
    public static ChunkStats combinedStats(List<Chunk> chunks) {
        ChunkStats stats = chunks.get(0).stats;
        for (int i = 1; i < chunks.size(); i++) {
            stats = stats.plus(chunks.get(i).stats);
        }
        return stats;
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

    /** Whether it may hold any of some rows, as far as is known without I/O. */
    public boolean mayHold(RowSet rows) {
        List<OriginSpan> spans = originSpans;
        if (spans != null) {
            return spans.stream().anyMatch(span -> span.intersects(rows));
        }
        return (stats.rowIds().min() instanceof Long first && stats.rowIds().max() instanceof Long last)
                ? rows.intersects(first, last)
                : stats.rowIds().mayHaveValue();
    }

    /** Lets {@link #mayHold} tell the origins apart, given a block of this chunk's row ids. */
    public void rememberOrigins(Block ids) {
        if (originSpans == null) {
            originSpans = OriginSpan.of(ids);
        }
    }

    /** A column's range as far as the statistics give it, which needs no I/O. */
    public ColumnRange knownRange(Expr.Ref column) {
        return stats.range(column);
    }
}
