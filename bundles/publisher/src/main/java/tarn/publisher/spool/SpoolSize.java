package tarn.publisher.spool;

import tarn.api.load.ForwardedBatch;

/** A number of spooled batches, with their total rows and bytes. */
public record SpoolSize(long batches, long rows, long bytes) {
    public static final SpoolSize NONE = new SpoolSize(0, 0, 0);

    static SpoolSize of(ForwardedBatch batch) {
        return new SpoolSize(1, batch.rows(), batch.body().size());
    }

    public SpoolSize plus(SpoolSize other) {
        return new SpoolSize(batches + other.batches, rows + other.rows, bytes + other.bytes);
    }

    SpoolSize negated() {
        return new SpoolSize(-batches, -rows, -bytes);
    }
}
