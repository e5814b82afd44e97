package tarn.columns.spill;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;

/** Hashes rows by the values of their keys, whatever their dictionaries. Each level gives unrelated hashes. */
final class PartitionHasher {
    private static final long NULL_HASH = 0x5851F42D4C957F2DL;

    private final long seed;

    PartitionHasher(int level) {
        seed = mix(level + 1L);
    }

    /** The partition of each row, from 0 to {@code count - 1}. */
    int[] partitionsOf(List<Vector> keys, int rows, int count) {
        long[] hashes = new long[rows];
        for (Vector key : keys) {
            long[] entryHashes = key instanceof Vector.Texts texts && texts.dictionary().length <= rows
                    ? Arrays.stream(texts.dictionary()).mapToLong(this::hash).toArray()
                    : null;
            for (int row = 0; row < rows; row++) {
                long value;
                if (key.isNull(row)) {
                    value = NULL_HASH;
                } else if (key instanceof Vector.Texts texts) {
                    value = entryHashes == null ? hash(VectorOps.text(key, row)) : entryHashes[texts.codes()[row]];
                } else {
                    value = VectorOps.sortKey(key, row);
                }
                hashes[row] = mix((hashes[row] + seed) ^ value);
            }
        }
        int[] partitions = new int[rows];
        for (int row = 0; row < rows; row++) {
            partitions[row] = (int) (((hashes[row] >>> 32) * count) >>> 32);
        }
        return partitions;
    }

    /** Not {@link String#hashCode}: texts that collide in it would stay together at every level. */
    private long hash(String text) {
        long hash = seed;
        for (int i = 0; i < text.length(); i++) {
            hash = (Long.rotateLeft(hash, 23) ^ text.charAt(i)) * 0x9E3779B97F4A7C15L;
        }
        return hash;
    }

    private static long mix(long value) {
        long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
        return (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
    }
}
