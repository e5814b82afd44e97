package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import tarn.jdbc.DatabaseFile.Durability;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.PartCache;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.Parts;

/** Hands out chunk ids, and removes the parts of chunks that are no longer listed once no scan can read them. */
final class Space {
    private static final int PURGED_PER_TURN = 128;

    private final ChunkFile file;
    private final PartCache cache;
    private final AtomicLong lastChunk;
    private final Queue<Unused> unused = new ConcurrentLinkedQueue<>();

    private record Unused(long id, BooleanSupplier mayBeRead, Runnable uncache) {}

    Space(ChunkFile file, PartCache cache) {
        this.file = file;
        this.cache = cache;
        this.lastChunk = new AtomicLong(file.read(Parts::lastChunk));
        abandon(Parts.unused(file));
    }

    long nextChunk() {
        return lastChunk.incrementAndGet();
    }

    long lastChunk() {
        return lastChunk.get();
    }

    /** Takes chunks that were stored but that no scan ever saw. */
    void abandon(List<Long> ids) {
        ids.forEach(id -> unused.add(new Unused(id, () -> false, () -> {})));
    }

    /** Makes a committed state a table's latest, and takes the chunks that it has lost. */
    void publish(Table table, TableState next, List<Chunk> lost) {
        table.publish(next, lastChunk());
        long version = next.version();
        for (Chunk chunk : lost) {
            unused.add(new Unused(chunk.id(), () -> table.mayBeRead(chunk.id(), version), () -> cache.forget(chunk)));
        }
    }

    boolean hasUnused() {
        return !unused.isEmpty();
    }

    /** Removes some of the unused chunks. Returns false if there was none that could go. */
    synchronized boolean purge() {
        List<Unused> going = new ArrayList<>();
        for (Iterator<Unused> all = unused.iterator(); all.hasNext() && going.size() < PURGED_PER_TURN; ) {
            Unused chunk = all.next();
            if (!chunk.mayBeRead().getAsBoolean()) {
                going.add(chunk);
                all.remove();
            }
        }
        if (going.isEmpty()) {
            return false;
        }
        try {
            file.commit(Durability.DEFERRED, session -> {
                for (Unused chunk : going) {
                    Parts.purge(session, chunk.id());
                }
            });
        } catch (RuntimeException failure) {
            unused.addAll(going);
            throw failure;
        } finally {
            going.forEach(chunk -> chunk.uncache().run());
        }
        return true;
    }
}
