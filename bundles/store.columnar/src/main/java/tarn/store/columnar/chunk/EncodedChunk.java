package tarn.store.columnar.chunk;

import java.util.SortedMap;

/** A chunk that is ready to be stored, with its parts by number. */
public record EncodedChunk(Outline outline, SortedMap<Integer, byte[]> parts) {
    public long bytes() {
        long bytes = 0;
        for (byte[] part : parts.values()) {
            bytes += part.length;
        }
        return bytes;
    }
}
