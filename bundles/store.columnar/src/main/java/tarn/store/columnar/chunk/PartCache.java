package tarn.store.columnar.chunk;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Decoded parts, up to a number of bytes. A scan never evicts what it has itself used, so a table larger than the cache
 * keeps a steady share of it instead of missing on every chunk. Directories and summaries have a shelf of their own,
 * which scans of values cannot clear.
 */
public final class PartCache {
    static final Held NOTHING = new Held(new Entry[0]);

    private static final int ENTRY_OVERHEAD = 128;
    private static final long NEAR_BYTES = 256 << 20;

    /** A miss looks at this many entries that are in use before it gives up on being cached. */
    private static final int PATIENCE = 16;

    private final Shelf values;
    private final Shelf summaries;
    private final TextPool texts;
    private final Map<String, Lexicon> lexicons = new ConcurrentHashMap<>();
    private final AtomicLong lexiconRoom;
    private final Recent<Directory> directories = new Recent<>();
    private final AtomicLong scans = new AtomicLong();

    public PartCache(long bytes) {
        texts = new TextPool(bytes);
        lexiconRoom = new AtomicLong(bytes / 4);
        summaries = new Shelf(bytes / 3);
        values = new Shelf(bytes - bytes / 3);
    }

    /** A decoded part. Its marks of use are hints, so threads set them without a lock. */
    static final class Entry {
        private final Chunk chunk;
        private final int part;
        private final Object value;
        private final long bytes;
        private long lastScan;
        private long scanBefore;
        private boolean usedAgain;

        private Entry(Chunk chunk, int part, Object value, long bytes, long scan) {
            this.chunk = chunk;
            this.part = part;
            this.value = value;
            this.bytes = bytes + ENTRY_OVERHEAD;
            this.lastScan = scan;
        }
    }

    /** A chunk's entries. Their numbers lie together, so a search does not fetch each entry from memory. */
    static final class Held {
        private final Entry[] entries;
        private final int[] parts;

        private Held(Entry[] entries) {
            this.entries = entries;
            this.parts = new int[entries.length];
            Arrays.setAll(parts, i -> entries[i].part);
        }

        private @Nullable Entry find(int part) {
            for (int i = 0; i < parts.length; i++) {
                if (parts[i] == part) {
                    return entries[i];
                }
            }
            return null;
        }

        private Held with(Entry entry) {
            Entry[] more = Arrays.copyOf(entries, entries.length + 1);
            more[entries.length] = entry;
            return new Held(more);
        }

        private Held without(Entry unwanted) {
            return new Held(Arrays.stream(entries)
                    .filter(entry -> !entry.equals(unwanted))
                    .toArray(Entry[]::new));
        }
    }

    private static final class Shelf {
        private final Set<Entry> oldestFirst = new LinkedHashSet<>();
        private final long capacity;
        private long free;

        Shelf(long capacity) {
            this.capacity = capacity;
            free = capacity;
        }

        boolean remove(Entry entry) {
            boolean held = oldestFirst.remove(entry);
            free += held ? entry.bytes : 0;
            return held;
        }

        void add(Entry entry) {
            oldestFirst.add(entry);
            free -= entry.bytes;
        }
    }

    /** A number for a scan that is starting, to go with each of its calls. */
    public long nextScan() {
        return scans.incrementAndGet();
    }

    /** Drops a chunk that no table lists any more. */
    public synchronized void forget(Chunk chunk) {
        for (Entry entry : chunk.cached.entries) {
            if (!values.remove(entry)) {
                summaries.remove(entry);
            }
        }
        chunk.cached = NOTHING;
    }

    /** Whether a scan now waits on memory, so that picking rows from a vector is no faster than from its encoding. */
    boolean outgrowsTheProcessor() {
        return values.capacity - values.free > NEAR_BYTES;
    }

    Recent<Directory> directories() {
        return directories;
    }

    TextPool texts() {
        return texts;
    }

    /** Columns of one name share theirs, whatever their table. */
    Lexicon lexicon(String column) {
        return lexicons.computeIfAbsent(column, name -> new Lexicon(lexiconRoom));
    }

    static @Nullable Object find(Chunk chunk, int part, long scan) {
        Entry entry = chunk.cached.find(part);
        if (entry == null) {
            return null;
        }
        if (entry.lastScan < scan) {
            entry.scanBefore = entry.lastScan;
            entry.lastScan = scan;
            entry.usedAgain = true;
        }
        return entry.value;
    }

    synchronized void offer(Chunk chunk, int part, Object value, long bytes, long scan) {
        Shelf shelf = part == Directory.PART || part > Directory.LAST_SLOT ? summaries : values;
        Entry entry = new Entry(chunk, part, value, bytes, scan);
        if (find(chunk, part, scan) == null && makeRoom(shelf, entry.bytes, scan)) {
            shelf.add(entry);
            chunk.cached = chunk.cached.with(entry);
        }
    }

    /**
     * Whether a part has been used by two scans, and a larger form of it would now be kept. That displaces only what has
     * lain idle since the earlier one, so a table that fits when encoded is not read again for the sake of a faster form.
     */
    boolean makeRoomToExpand(Chunk chunk, int part, long bytes) {
        Entry entry = chunk.cached.find(part);
        if (entry == null || entry.scanBefore == 0) {
            return false;
        }
        synchronized (this) {
            return makeRoom(values, bytes + ENTRY_OVERHEAD, entry.scanBefore);
        }
    }

    private static boolean makeRoom(Shelf shelf, long bytes, long scan) {
        int patience = PATIENCE;
        while (shelf.free < bytes && patience > 0 && !shelf.oldestFirst.isEmpty()) {
            Entry oldest = shelf.oldestFirst.iterator().next();
            shelf.remove(oldest);
            if (oldest.lastScan >= scan || oldest.usedAgain) {
                oldest.usedAgain = false;
                shelf.add(oldest);
                patience--;
            } else {
                oldest.chunk.cached = oldest.chunk.cached.without(oldest);
            }
        }
        return shelf.free >= bytes;
    }
}
