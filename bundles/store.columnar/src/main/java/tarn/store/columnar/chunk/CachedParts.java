package tarn.store.columnar.chunk;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Reads one chunk's parts through the cache, for one scan and one thread. */
final class CachedParts {
    private final Chunk chunk;
    private final PartSource source;
    private final PartCache cache;
    private final long scan;

    /** What has been decoded here, which the cache may have had no room for. */
    private final Map<Integer, Object> decoded = new HashMap<>();

    private @Nullable Directory directory;

    CachedParts(Chunk chunk, PartSource source, PartCache cache, long scan) {
        this.chunk = chunk;
        this.source = source;
        this.cache = cache;
        this.scan = scan;
    }

    /** Whether what is read may be wanted again, and so is offered to the cache. */
    boolean keeps() {
        return scan != ChunkReader.LAST_READING;
    }

    Directory directory() {
        if (directory == null) {
            directory = find(Directory.PART) instanceof Directory known ? known : readDirectory();
        }
        return directory;
    }

    <T> T part(int number, Class<T> type, Function<byte[], T> decoder, ToLongFunction<T> weigher) {
        return cached(number, type, () -> once(number, type, () -> decoder.apply(read(number))), weigher);
    }

    /** Makes a value at most once, whether or not the cache has room for it. */
    <T> T once(int number, Class<T> type, Supplier<T> maker) {
        Object known = decoded.get(number);
        if (known == null) {
            known = maker.get();
            decoded.put(number, known);
        }
        return type.cast(known);
    }

    <T> T cached(int number, Class<T> type, Supplier<T> maker, ToLongFunction<T> weigher) {
        Object known = find(number);
        if (known != null) {
            return type.cast(known);
        }
        T value = maker.get();
        if (keeps()) {
            cache.offer(chunk, number, value, weigher.applyAsLong(value), scan);
        }
        return value;
    }

    @Nullable
    Object find(int number) {
        return PartCache.find(chunk, number, scan);
    }

    byte[] read(int number) {
        return source.read(chunk, number);
    }

    /** Most of a table's chunks have the same directory, and share one copy of it. */
    private Directory readDirectory() {
        byte[] bytes = read(Directory.PART);
        Directory shared = cache.directories().find(bytes, 0);
        if (shared != null) {
            return cached(Directory.PART, Directory.class, () -> shared, same -> same.bytes() / Directory.SHARERS);
        }
        Directory own = Directory.decode(bytes);
        cache.directories().add(bytes, 0, own);
        return cached(Directory.PART, Directory.class, () -> own, Directory::bytes);
    }
}
