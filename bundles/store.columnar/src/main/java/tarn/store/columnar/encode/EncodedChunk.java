package tarn.store.columnar.encode;

import java.util.SortedMap;
import tarn.store.columnar.metadata.ChunkStats;

/** A chunk that is ready to be stored, with its parts by number. */
public record EncodedChunk(ChunkStats stats, SortedMap<Integer, byte[]> parts) {
    public long bytes() {
        long bytes = 0;
        for (byte[] part : parts.values()) {
            bytes += part.length;
        }
        return bytes;
    }
}
