package tarn.store.columnar.chunk;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Maps the last few encodings to their decoded values. It takes no lock, because a lost entry only costs another
 * decoding.
 */
final class RecentDecodeCache<T> {
    private static final int SIZE = 8;

    private final AtomicReferenceArray<@Nullable DecodedValue<T>> entries = new AtomicReferenceArray<>(SIZE);
    private final AtomicInteger nextSlot = new AtomicInteger();

    private record DecodedValue<T>(ByteBuffer encoded, T value) {}

    /** Looks up the encoding that runs from {@code from} to the end of the array. */
    @Nullable
    T find(byte[] bytes, int from) {
        ByteBuffer wanted = ByteBuffer.wrap(bytes, from, bytes.length - from);
        for (int i = 0; i < SIZE; i++) {
            DecodedValue<T> entry = entries.get(i);
            if (entry != null && entry.encoded().equals(wanted)) {
                return entry.value();
            }
        }
        return null;
    }

    void add(byte[] bytes, int from, T value) {
        ByteBuffer encoded = ByteBuffer.wrap(Arrays.copyOfRange(bytes, from, bytes.length));
        entries.set(Math.floorMod(nextSlot.getAndIncrement(), SIZE), new DecodedValue<>(encoded, value));
    }
}
