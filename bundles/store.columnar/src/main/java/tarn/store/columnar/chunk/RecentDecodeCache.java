package tarn.store.columnar.chunk;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** What the last few encodings of a kind decoded to. Threads race freely: a lost entry costs only a copy. */
final class RecentDecodeCache<T> {
    private static final int SIZE = 8;

    private final AtomicReferenceArray<@Nullable DecodedValue<T>> entries = new AtomicReferenceArray<>(SIZE);
    private final AtomicInteger nextSlot = new AtomicInteger();

    private record DecodedValue<T>(ByteBuffer encoded, T value) {}

    /** The encoding runs from a place to the end of the array. */
    @Nullable
    T find(byte[] bytes, int from) {
        ByteBuffer wanted = ByteBuffer.wrap(bytes, from, bytes.length - from);
        for (int i = 0; i < SIZE; i++) {
            DecodedValue<T> decodedValue = entries.get(i);
            if (decodedValue != null && decodedValue.encoded().equals(wanted)) {
                return decodedValue.value();
            }
        }
        return null;
    }

    void add(byte[] bytes, int from, T value) {
        ByteBuffer encoded = ByteBuffer.wrap(Arrays.copyOfRange(bytes, from, bytes.length));
        entries.set(Math.floorMod(nextSlot.getAndIncrement(), SIZE), new DecodedValue<>(encoded, value));
    }
}
