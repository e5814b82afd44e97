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
import tarn.store.columnar.metadata.DecodedSize;

/**
 * One database's background work: merging and sealing chunks, building rollups, adding checksums and reclaiming space.
 */
public final class DatabaseMaintenance {
    /** Sealing waits until a bulk load pauses for this long, or until too many chunks are unsealed. */
    private static final long BULK_PAUSE_NANOS = Duration.ofMillis(150).toNanos();

    private static final int MAX_UNSEALED_CHUNKS = 2_048;

    /** After this long without a write, even a few small chunks are merged, and the file is trimmed. */
    private static final long IDLE_NANOS = Duration.ofMillis(1_500).toNanos();

    /** Trimming syncs the disk, so it must not follow every row from a sensor that reports rarely. */
    private static final int COMMITS_BEFORE_TRIM = 16;

    /** The delay after a table's compaction fails, so that other tables get a turn, and after a rollup yields. */
    private static final long BACKOFF_NANOS = Duration.ofSeconds(5).toNanos();

    /** Rollups only make queries faster, so they wait while the disk has less room than this. */
    private static final long ROLLUP_ROOM_BYTES = 48 << 20;

    private final ChunkFile file;
    private final ChunkAllocator allocator;
    private final ChunkRewriter rewriter;
    private final Runnable wakeCompactor;
    private final Map<ColumnarTable, LastWrite> watched = new ConcurrentHashMap<>();
    private final Map<ColumnarTable, Long> failedAt = new HashMap<>();
    private final AtomicInteger commitsSinceTrim = new AtomicInteger();
    private volatile long lastWrite = System.nanoTime();
    private volatile long lastBulkWrite = System.nanoTime() - BULK_PAUSE_NANOS;

    /** When a rollup last yielded to queries. */
    private long yieldedAt = System.nanoTime() - BACKOFF_NANOS;

    /** The outcome of a step. The later the constant, the sooner the next step is due. */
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

    /** Does one step for each table that needs it. With {@code force}, it ignores all delays. */
    public synchronized MaintenanceProgress step(boolean force) {
        if (file.damage().isPresent()) {
            // Writing to a file with damaged B-trees could harm data that is still intact.
            return MaintenanceProgress.DONE;
        }
        boolean worked = false;
        failedAt.values().removeIf(nanos -> force || System.nanoTime() - nanos > BACKOFF_NANOS);
        for (Map.Entry<ColumnarTable, LastWrite> entry : watched.entrySet()) {
            if (Thread.currentThread().isInterrupted()) {
                return MaintenanceProgress.WAITING;
            }
            ColumnarTable table = entry.getKey();
            // The entry stays, and delays the next attempt, only if compaction throws.
            if (failedAt.putIfAbsent(table, System.nanoTime()) == null) {
                // Damage found here is recorded, and the next step avoids that chunk.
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

    /** Makes the next step check a table that may need compaction, such as one that was just loaded. */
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

    /**
     * Whether the disk can hold a run's copy, in the log and in the file. Compaction must not fill it, least of all
     * while the node's reserve is free.
     */
    private boolean hasRoom(TableState state, List<Chunk> run) {
        DecodedSize size = CompactionPolicy.totalSize(run);
        long decodedBytes = size.rows() * state.columnCount() * Long.BYTES + size.textBytes();
        long free = file.freeBytes();
        return free / 3 > decodedBytes
                || free / 3.0
                        > (double) file.fileBytes()
                                * size.rows()
                                / CompactionPolicy.totalSize(state.chunks()).rows();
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
            if (toMerge.isEmpty() && toSeal.isEmpty()) {
                toMerge = CompactionPolicy.leftoversToMerge(state, damaged);
            }
            List<Chunk> toRollUp = CompactionPolicy.toRollUp(state, idle, damaged);
            if (!toMerge.isEmpty() && hasRoom(state, toMerge)) {
                rewriter.merge(table, toMerge);
            } else if (!toSeal.isEmpty() && maySeal && hasRoom(state, toSeal)) {
                rewriter.seal(table, toSeal);
            } else if (!toRollUp.isEmpty()
                    && maySeal
                    && file.freeBytes() > ROLLUP_ROOM_BYTES
                    && (force || nanos - yieldedAt >= BACKOFF_NANOS)) {
                if (!rewriter.rollUp(table, toRollUp)) {
                    yieldedAt = nanos;
                    return false;
                }
            } else {
                if (idle && toMerge.isEmpty() && toSeal.isEmpty() && toRollUp.isEmpty()) {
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
