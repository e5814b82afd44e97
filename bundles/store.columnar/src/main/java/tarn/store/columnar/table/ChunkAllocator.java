package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.PartTable;

/** Allocates chunk ids, and deletes the parts of removed chunks once no scan can read them. */
final class ChunkAllocator {
    private static final int MAX_PURGED_PER_COMMIT = 128;

    private final ChunkFile file;
    private final PartCache cache;
    private final AtomicLong lastChunkId;
    private final Queue<UnusedChunk> unused = new ConcurrentLinkedQueue<>();

    private record UnusedChunk(long id, BooleanSupplier mayBeRead, Runnable evict) {}

    ChunkAllocator(ChunkFile file, PartCache cache) {
        this.file = file;
        this.cache = cache;
        this.lastChunkId = new AtomicLong(file.read(PartTable::lastChunkId));
        abandon(PartTable.readUnused(file));
    }

    long nextChunkId() {
        return lastChunkId.incrementAndGet();
    }

    long lastChunkId() {
        return lastChunkId.get();
    }

    /** Queues for deletion chunks that were stored but never visible to a scan. */
    void abandon(List<Long> ids) {
        ids.forEach(id -> unused.add(new UnusedChunk(id, () -> false, () -> {})));
    }

    /** Publishes a table's committed state, and queues the removed chunks for deletion. */
    void publish(ColumnarTable table, TableState next, List<Chunk> removed) {
        table.publish(next, lastChunkId());
        long version = next.version();
        for (Chunk chunk : removed) {
            unused.add(
                    new UnusedChunk(chunk.id(), () -> table.mayBeRead(chunk.id(), version), () -> cache.evict(chunk)));
        }
    }

    boolean hasUnused() {
        return !unused.isEmpty();
    }

    /** Deletes some of the unused chunks. Returns false if none could be deleted. */
    synchronized boolean purge() {
        List<UnusedChunk> purgeable = new ArrayList<>();
        for (Iterator<UnusedChunk> all = unused.iterator();
                all.hasNext() && purgeable.size() < MAX_PURGED_PER_COMMIT; ) {
            UnusedChunk chunk = all.next();
            if (!chunk.mayBeRead().getAsBoolean()) {
                purgeable.add(chunk);
                all.remove();
            }
        }
        if (purgeable.isEmpty()) {
            return false;
        }
        try {
            file.commit(CommitDurability.DEFERRED, session -> {
                for (UnusedChunk chunk : purgeable) {
                    PartTable.purge(session, chunk.id());
                }
            });
        } catch (RuntimeException failure) {
            unused.addAll(purgeable);
            throw failure;
        } finally {
            purgeable.forEach(chunk -> chunk.evict().run());
        }
        return true;
    }
}
