package tarn.store.columnar.chunk;

/** Where a table's parts are read from. */
@FunctionalInterface
public interface PartSource {
    /** A part's bytes as they were written, or the failure {@code DAMAGED}. */
    byte[] read(Chunk chunk, int number);
}
