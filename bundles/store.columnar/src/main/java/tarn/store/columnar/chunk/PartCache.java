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
 * A size-limited cache of decoded chunk parts, with second-chance eviction. A scan never evicts an entry that it has
 * used itself, so a table larger than the cache keeps a stable share of it instead of missing on every chunk.
 * Directories and summaries have their own region, so that scans of column values cannot evict them.
 */
public final class PartCache {
    static final ChunkCacheEntries NO_ENTRIES = new ChunkCacheEntries(new CachedPart[0]);

    private static final int ENTRY_OVERHEAD = 128;
    private static final long CPU_CACHE_FRIENDLY_BYTES = 256 << 20;

    /** Eviction skips at most this many entries that are in use. After that, the new part is not cached. */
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

    /** A cache entry. Its usage fields are only hints, so threads update them without a lock. */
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

    /** One chunk's entries. The part numbers have their own array, so a lookup does not dereference every entry. */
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

        private ChunkCacheEntries with(CachedPart entry) {
            CachedPart[] extended = Arrays.copyOf(entries, entries.length + 1);
            extended[entries.length] = entry;
            return new ChunkCacheEntries(extended);
        }

        private ChunkCacheEntries without(CachedPart removed) {
            return new ChunkCacheEntries(Arrays.stream(entries)
                    .filter(entry -> !entry.equals(removed))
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

        boolean remove(CachedPart entry) {
            boolean present = oldestFirst.remove(entry);
            freeBytes += present ? entry.bytes : 0;
            return present;
        }

        void add(CachedPart entry) {
            oldestFirst.add(entry);
            freeBytes -= entry.bytes;
        }
    }

    /** Allocates the id that a new scan passes with each of its calls. */
    public long nextScanId() {
        return lastScanId.incrementAndGet();
    }

    /** Removes all the entries of a chunk. */
    public synchronized void evict(Chunk chunk) {
        for (CachedPart entry : chunk.cacheEntries.entries) {
            if (!values.remove(entry)) {
                summaries.remove(entry);
            }
        }
        chunk.cacheEntries = NO_ENTRIES;
    }

    /**
     * Whether the cached values are so large that scans are limited by memory bandwidth. Selecting rows from a decoded
     * vector is then no faster than from its encoding.
     */
    boolean isMemoryBound() {
        return values.capacity - values.freeBytes > CPU_CACHE_FRIENDLY_BYTES;
    }

    RecentDecodeCache<ChunkDirectory> directories() {
        return directories;
    }

    StringInterner interner() {
        return interner;
    }

    /** Columns with the same name share a dictionary, even across tables. */
    GlobalDictionary globalDictionary(String column) {
        return globalDictionaries.computeIfAbsent(column, name -> new GlobalDictionary(globalDictionaryFreeBytes));
    }

    static @Nullable Object find(Chunk chunk, int part, long scanId) {
        CachedPart entry = chunk.cacheEntries.find(part);
        if (entry == null) {
            return null;
        }
        if (entry.lastScanId < scanId) {
            entry.previousScanId = entry.lastScanId;
            entry.lastScanId = scanId;
            entry.referenced = true;
        }
        return entry.value;
    }

    synchronized void offer(Chunk chunk, int part, Object value, long bytes, long scanId) {
        CacheRegion region = part == ChunkDirectory.PART || PartNumbers.isSummary(part) ? summaries : values;
        CachedPart entry = new CachedPart(chunk, part, value, bytes, scanId);
        if (find(chunk, part, scanId) == null && makeRoom(region, entry.bytes, scanId)) {
            region.add(entry);
            chunk.cacheEntries = chunk.cacheEntries.with(entry);
        }
    }

    /**
     * Makes room for a larger, decoded form of a part that two scans have used, and returns whether it could. It evicts
     * only entries unused since the earlier scan. So a table that fits in the cache when encoded is never read from
     * disk again to make room for decoded forms.
     */
    boolean makeRoomToDecode(Chunk chunk, int part, long bytes) {
        CachedPart entry = chunk.cacheEntries.find(part);
        if (entry == null || entry.previousScanId == 0) {
            return false;
        }
        synchronized (this) {
            return makeRoom(values, bytes + ENTRY_OVERHEAD, entry.previousScanId);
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
