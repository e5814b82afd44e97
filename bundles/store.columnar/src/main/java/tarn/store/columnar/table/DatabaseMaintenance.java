package tarn.store.columnar.table;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.DamageTolerantRead;

/** One database's background work: merging small commits, settling chunks, adding checksums, and giving space back. */
public final class DatabaseMaintenance {
    /** A bulk load gets the cores to itself until it pauses for this long, or leaves this many chunks loose. */
    private static final long BULK_PAUSE_NANOS = Duration.ofMillis(150).toNanos();

    private static final int MAX_UNSEALED_CHUNKS = 2_048;

    /** After this long without a write, even a few small chunks are merged, and the file is trimmed. */
    private static final long IDLE_NANOS = Duration.ofMillis(1_500).toNanos();

    /** Trimming syncs the disk, which a sensor that reports now and then should not cause with every row. */
    private static final int COMMITS_BEFORE_TRIM = 16;

    /** A table whose compaction fails is left alone for this long, so that the others get theirs. */
    private static final long BACKOFF_NANOS = Duration.ofSeconds(5).toNanos();

    private final ChunkFile file;
    private final ChunkAllocator allocator;
    private final ChunkRewriter rewriter;
    private final Runnable wakeCompactor;
    private final Map<ColumnarTable, LastWrite> watched = new ConcurrentHashMap<>();
    private final Map<ColumnarTable, Long> failedAt = new HashMap<>();
    private final AtomicInteger commitsSinceTrim = new AtomicInteger();
    private volatile long lastWrite = System.nanoTime();
    private volatile long lastBulkWrite = System.nanoTime() - BULK_PAUSE_NANOS;

    /** When a rollup last gave way to queries. */
    private long yieldedAt = System.nanoTime() - BACKOFF_NANOS;

    /** What a round of upkeep came to, least pressing first. */
    public enum MaintenanceProgress {
        DONE,
        WAITING,
        WORKED
    }

    private record LastWrite(long nanos) {}

    DatabaseMaintenance(ChunkFile file, ChunkAllocator allocator, ChunkRewriter rewriter, Runnable wakeCompactor) {
        this.file = file;
        this.allocator = allocator;
        this.rewriter = rewriter;
        this.wakeCompactor = wakeCompactor;
    }

    /** Does one step for each table that needs it. With {@code force}, it does not wait for writes to pause. */
    public synchronized MaintenanceProgress step(boolean force) {
        if (file.damage().isPresent()) {
            // Rewriting a file whose trees are wrong could harm what is still sound.
            return MaintenanceProgress.DONE;
        }
        boolean worked = false;
        failedAt.values().removeIf(nanos -> force || System.nanoTime() - nanos > BACKOFF_NANOS);
        for (Map.Entry<ColumnarTable, LastWrite> entry : watched.entrySet()) {
            if (Thread.currentThread().isInterrupted()) {
                return MaintenanceProgress.WAITING;
            }
            ColumnarTable table = entry.getKey();
            if (failedAt.putIfAbsent(table, System.nanoTime()) == null) {
                // The next round goes around the damage that this one meets.
                worked |= DamageTolerantRead.attempt(() -> compact(table, entry.getValue(), force))
                        .orElse(true);
                failedAt.remove(table);
            }
        }
        if (purge() || worked) {
            return MaintenanceProgress.WORKED;
        }
        if (file.lacksChecksums()) {
            file.addChecksums();
            commitsSinceTrim.set(COMMITS_BEFORE_TRIM);
            return MaintenanceProgress.WORKED;
        }
        boolean trim = force || commitsSinceTrim.get() >= COMMITS_BEFORE_TRIM;
        if (trim && (force || System.nanoTime() - lastWrite >= IDLE_NANOS)) {
            if (file.shrink()) {
                return MaintenanceProgress.WORKED;
            }
            commitsSinceTrim.set(0);
        }
        return watched.isEmpty() && !allocator.hasUnused() && commitsSinceTrim.get() < COMMITS_BEFORE_TRIM
                ? MaintenanceProgress.DONE
                : MaintenanceProgress.WAITING;
    }

    void onWrite(ColumnarTable table, List<Chunk> added) {
        long nanos = System.nanoTime();
        lastWrite = nanos;
        if (!added.isEmpty() && !added.get(0).stats().packed()) {
            lastBulkWrite = nanos;
            commitsSinceTrim.set(COMMITS_BEFORE_TRIM);
        }
        commitsSinceTrim.updateAndGet(commits -> Math.min(commits + 1, COMMITS_BEFORE_TRIM));
        if (watched.put(table, new LastWrite(nanos)) == null
                || table.state().unsealed().size() % CompactionPolicy.BUSY_MERGE_CHUNKS == 0) {
            wakeCompactor.run();
        }
    }

    /** Looks at a table whose loose chunks may be left from an earlier run. */
    void watch(ColumnarTable table) {
        watched.putIfAbsent(table, new LastWrite(System.nanoTime()));
        wakeCompactor.run();
    }

    private boolean purge() {
        boolean purged = false;
        while (!Thread.currentThread().isInterrupted() && allocator.purge()) {
            commitsSinceTrim.set(COMMITS_BEFORE_TRIM);
            purged = true;
        }
        return purged;
    }

    private boolean compact(ColumnarTable table, LastWrite lastTableWrite, boolean force) {
        if (!table.rewriteLock().tryLock()) {
            return false;
        }
        try {
            if (rewriter.rebuildSummaries(table)) {
                return true;
            }
            TableState state = table.state();
            Set<Chunk> damaged = table.parts().damaged().keySet();
            long nanos = System.nanoTime();
            boolean idle = force || nanos - lastTableWrite.nanos() >= IDLE_NANOS;
            boolean maySeal = force
                    || nanos - lastBulkWrite >= BULK_PAUSE_NANOS
                    || state.unsealed().size() > MAX_UNSEALED_CHUNKS;
            List<Chunk> toSeal = CompactionPolicy.toSeal(state, damaged);
            List<Chunk> toMerge = CompactionPolicy.toMerge(state, idle && toSeal.isEmpty(), damaged);
            List<Chunk> toRollUp = CompactionPolicy.toRollUp(state, idle, damaged);
            if (!toMerge.isEmpty()) {
                rewriter.merge(table, toMerge);
            } else if (!toSeal.isEmpty() && maySeal) {
                rewriter.seal(table, toSeal);
            } else if (!toRollUp.isEmpty() && maySeal && (force || nanos - yieldedAt >= BACKOFF_NANOS)) {
                if (!rewriter.rollUp(table, toRollUp)) {
                    yieldedAt = nanos;
                    return false;
                }
            } else {
                if (idle && toSeal.isEmpty() && toRollUp.isEmpty()) {
                    watched.remove(table, lastTableWrite);
                }
                return false;
            }
            return true;
        } finally {
            table.rewriteLock().unlock();
        }
    }
}
