package tarn.store.columnar.chunk;

/** Reads the stored parts of a table's chunks. */
@FunctionalInterface
public interface PartSource {
    /** Returns a part's bytes, or throws {@code DAMAGED} if they are missing or fail their checksum. */
    byte[] read(Chunk chunk, int number);
}
