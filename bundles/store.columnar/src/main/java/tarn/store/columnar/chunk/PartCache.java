package tarn.store.columnar.chunk;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.store.columnar.metadata.ChunkDirectory;

/**
 * Decoded parts, up to a number of bytes. A scan never evicts what it has itself used, so a table larger than the cache
 * keeps a steady share of it instead of missing on every chunk. Directories and summaries have a shelf of their own,
 * which scans of values cannot clear.
 */
public final class PartCache {
    static final ChunkCacheEntries NO_ENTRIES = new ChunkCacheEntries(new CachedPart[0]);

    private static final int ENTRY_OVERHEAD = 128;
    private static final long CPU_CACHE_FRIENDLY_BYTES = 256 << 20;

    /** A miss looks at this many entries that are in use before it gives up on being cached. */
    private static final int MAX_EVICTION_SKIPS = 16;

    private final CacheRegion values;
    private final CacheRegion summaries;
    private final StringInterner interner;
    private final Map<String, GlobalDictionary> globalDictionaries = new ConcurrentHashMap<>();
    private final AtomicLong globalDictionaryFreeBytes;
    private final RecentDecodeCache<ChunkDirectory> directories = new RecentDecodeCache<>();
    private final AtomicLong lastScanId = new AtomicLong();

    public PartCache(long bytes) {
        interner = new StringInterner(bytes);
        globalDictionaryFreeBytes = new AtomicLong(bytes / 4);
        summaries = new CacheRegion(bytes / 3);
        values = new CacheRegion(bytes - bytes / 3);
    }

    /** A decoded part. Its marks of use are hints, so threads set them without a lock. */
    static final class CachedPart {
        private final Chunk chunk;
        private final int part;
        private final Object value;
        private final long bytes;
        private long lastScanId;
        private long previousScanId;
        private boolean referenced;

        private CachedPart(Chunk chunk, int part, Object value, long bytes, long scanId) {
            this.chunk = chunk;
            this.part = part;
            this.value = value;
            this.bytes = bytes + ENTRY_OVERHEAD;
            this.lastScanId = scanId;
        }
    }

    /** A chunk's entries. Their numbers lie together, so a search does not fetch each entry from memory. */
    static final class ChunkCacheEntries {
        private final CachedPart[] entries;
        private final int[] parts;

        private ChunkCacheEntries(CachedPart[] entries) {
            this.entries = entries;
            this.parts = new int[entries.length];
            Arrays.setAll(parts, i -> entries[i].part);
        }

        private @Nullable CachedPart find(int part) {
            for (int i = 0; i < parts.length; i++) {
                if (parts[i] == part) {
                    return entries[i];
                }
            }
            return null;
        }

        private ChunkCacheEntries with(CachedPart cachedPart) {
            CachedPart[] extended = Arrays.copyOf(entries, entries.length + 1);
            extended[entries.length] = cachedPart;
            return new ChunkCacheEntries(extended);
        }

        private ChunkCacheEntries without(CachedPart removed) {
            return new ChunkCacheEntries(Arrays.stream(entries)
                    .filter(cachedPart -> !cachedPart.equals(removed))
                    .toArray(CachedPart[]::new));
        }
    }

    private static final class CacheRegion {
        private final Set<CachedPart> oldestFirst = new LinkedHashSet<>();
        private final long capacity;
        private long freeBytes;

        CacheRegion(long capacity) {
            this.capacity = capacity;
            freeBytes = capacity;
        }

        boolean remove(CachedPart cachedPart) {
            boolean present = oldestFirst.remove(cachedPart);
            freeBytes += present ? cachedPart.bytes : 0;
            return present;
        }

        void add(CachedPart cachedPart) {
            oldestFirst.add(cachedPart);
            freeBytes -= cachedPart.bytes;
        }
    }

    /** A number for a scan that is starting, to go with each of its calls. */
    public long nextScanId() {
        return lastScanId.incrementAndGet();
    }

    /** Drops a chunk that no table lists any more. */
    public synchronized void evict(Chunk chunk) {
        for (CachedPart cachedPart : chunk.cacheEntries.entries) {
            if (!values.remove(cachedPart)) {
                summaries.remove(cachedPart);
            }
        }
        chunk.cacheEntries = NO_ENTRIES;
    }

    /** Whether a scan now waits on memory, so that picking rows from a vector is no faster than from its encoding. */
    boolean isMemoryBound() {
        return values.capacity - values.freeBytes > CPU_CACHE_FRIENDLY_BYTES;
    }

    RecentDecodeCache<ChunkDirectory> directories() {
        return directories;
    }

    StringInterner interner() {
        return interner;
    }

    /** Columns of one name share theirs, whatever their table. */
    GlobalDictionary globalDictionary(String column) {
        return globalDictionaries.computeIfAbsent(column, name -> new GlobalDictionary(globalDictionaryFreeBytes));
    }

    static @Nullable Object find(Chunk chunk, int part, long scanId) {
        CachedPart cachedPart = chunk.cacheEntries.find(part);
        if (cachedPart == null) {
            return null;
        }
        if (cachedPart.lastScanId < scanId) {
            cachedPart.previousScanId = cachedPart.lastScanId;
            cachedPart.lastScanId = scanId;
            cachedPart.referenced = true;
        }
        return cachedPart.value;
    }

    synchronized void offer(Chunk chunk, int part, Object value, long bytes, long scanId) {
        CacheRegion region = part == ChunkDirectory.PART || part > ChunkDirectory.MAX_SLOT ? summaries : values;
        CachedPart cachedPart = new CachedPart(chunk, part, value, bytes, scanId);
        if (find(chunk, part, scanId) == null && makeRoom(region, cachedPart.bytes, scanId)) {
            region.add(cachedPart);
            chunk.cacheEntries = chunk.cacheEntries.with(cachedPart);
        }
    }

    /**
     * Whether a part has been used by two scans, and a larger form of it would now be kept. That displaces only what has
     * lain idle since the earlier one, so a table that fits when encoded is not read again for the sake of a faster form.
     */
    boolean makeRoomToDecode(Chunk chunk, int part, long bytes) {
        CachedPart cachedPart = chunk.cacheEntries.find(part);
        if (cachedPart == null || cachedPart.previousScanId == 0) {
            return false;
        }
        synchronized (this) {
            return makeRoom(values, bytes + ENTRY_OVERHEAD, cachedPart.previousScanId);
        }
    }

    private static boolean makeRoom(CacheRegion region, long bytes, long scanId) {
        int skipsLeft = MAX_EVICTION_SKIPS;
        while (region.freeBytes < bytes && skipsLeft > 0 && !region.oldestFirst.isEmpty()) {
            CachedPart oldest = region.oldestFirst.iterator().next();
            region.remove(oldest);
            if (oldest.lastScanId >= scanId || oldest.referenced) {
                oldest.referenced = false;
                region.add(oldest);
                skipsLeft--;
            } else {
                oldest.chunk.cacheEntries = oldest.chunk.cacheEntries.without(oldest);
            }
        }
        return region.freeBytes >= bytes;
    }
}
