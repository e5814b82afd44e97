package tarn.publisher.spool;

/** A number of spooled batches, with their total rows and bytes. */
public record SpoolSize(long batches, long rows, long bytes) {
    public static final SpoolSize NONE = new SpoolSize(0, 0, 0);

    public SpoolSize plus(SpoolSize other) {
        return new SpoolSize(batches + other.batches, rows + other.rows, bytes + other.bytes);
    }

    SpoolSize negated() {
        return new SpoolSize(-batches, -rows, -bytes);
    }
}
