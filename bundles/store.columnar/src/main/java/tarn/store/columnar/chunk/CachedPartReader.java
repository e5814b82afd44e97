package tarn.store.columnar.chunk;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import tarn.store.columnar.metadata.ChunkDirectory;

/** Reads one chunk's parts through the cache, for one scan and one thread. */
final class CachedPartReader {
    private final Chunk chunk;
    private final PartSource source;
    private final PartCache cache;
    private final long scanId;

    /** Values that this reader has decoded, kept here because the cache may have rejected them. */
    private final Map<Integer, Object> decoded = new HashMap<>();

    private @Nullable ChunkDirectory directory;

    CachedPartReader(Chunk chunk, PartSource source, PartCache cache, long scanId) {
        this.chunk = chunk;
        this.source = source;
        this.cache = cache;
        this.scanId = scanId;
    }

    boolean isCaching() {
        return scanId != ChunkReader.NO_CACHING;
    }

    ChunkDirectory directory() {
        if (directory == null) {
            directory = find(ChunkDirectory.PART) instanceof ChunkDirectory existing ? existing : readDirectory();
        }
        return directory;
    }

    <T> T decodePart(int number, Class<T> type, Function<byte[], T> decoder, ToLongFunction<T> weigher) {
        return getOrCompute(number, type, () -> memoize(number, type, () -> decoder.apply(read(number))), weigher);
    }

    /** Computes a value at most once for this reader, whether or not the cache accepts it. */
    <T> T memoize(int number, Class<T> type, Supplier<T> factory) {
        Object existing = decoded.get(number);
        if (existing == null) {
            existing = factory.get();
            decoded.put(number, existing);
        }
        return type.cast(existing);
    }

    <T> T getOrCompute(int number, Class<T> type, Supplier<T> factory, ToLongFunction<T> weigher) {
        Object existing = find(number);
        if (existing != null) {
            return type.cast(existing);
        }
        T value = factory.get();
        if (isCaching()) {
            cache.offer(chunk, number, value, weigher.applyAsLong(value), scanId);
        }
        return value;
    }

    @Nullable
    Object find(int number) {
        return PartCache.find(chunk, number, scanId);
    }

    byte[] read(int number) {
        return source.read(chunk, number);
    }

    /** Most of a table's chunks have the same directory, and share one copy of it. */
    private ChunkDirectory readDirectory() {
        byte[] bytes = read(ChunkDirectory.PART);
        ChunkDirectory shared = cache.directories().find(bytes, 0);
        if (shared != null) {
            return getOrCompute(
                    ChunkDirectory.PART,
                    ChunkDirectory.class,
                    () -> shared,
                    same -> same.bytes() / ChunkDirectory.ASSUMED_CHUNKS_PER_DIRECTORY);
        }
        ChunkDirectory own = ChunkDirectory.decode(bytes);
        cache.directories().add(bytes, 0, own);
        return getOrCompute(ChunkDirectory.PART, ChunkDirectory.class, () -> own, ChunkDirectory::bytes);
    }
}
