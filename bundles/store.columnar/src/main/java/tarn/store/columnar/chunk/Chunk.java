package tarn.store.columnar.chunk;

import tarn.api.query.Expr;

/** Some of a table's rows, which never change once they are stored. */
public final class Chunk {
    private final long id;
    private final long position;
    private final Outline outline;

    /** Kept here so that a hit takes no lock and no hashing. Replaced only by {@link PartCache}. */
    volatile PartCache.Held cached = PartCache.NOTHING;

    /** The position orders a table's chunks, and leaves room for one per row. */
    public Chunk(long id, long position, Outline outline) {
        this.id = id;
        this.position = position;
        this.outline = outline;
    }

    public long id() {
        return id;
    }

    public long position() {
        return position;
    }

    public Outline outline() {
        return outline;
    }

    public int rows() {
        return (int) outline.size().rows();
    }

    /** What is known of a column without reading anything. */
    public Range outlined(Expr.Ref column) {
        return outline.range(column);
    }
}
