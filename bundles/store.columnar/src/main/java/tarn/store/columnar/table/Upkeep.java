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

/** One database's background work: merging small commits, settling chunks, adding checksums, and giving space back. */
public final class Upkeep {
    /** A bulk load gets the cores to itself until it pauses for this long, or leaves this many chunks loose. */
    private static final long PAUSE_NANOS = Duration.ofMillis(150).toNanos();

    private static final int MOST_LOOSE = 2_048;

    /** After this long without a write, even a few small chunks are merged, and the file is trimmed. */
    private static final long QUIET_NANOS = Duration.ofMillis(1_500).toNanos();

    /** Trimming syncs the disk, which a sensor that reports now and then should not cause with every row. */
    private static final int COMMITS_BEFORE_TRIM = 16;

    /** A table whose compaction fails is left alone for this long, so that the others get theirs. */
    private static final long REST_NANOS = Duration.ofSeconds(5).toNanos();

    private final ChunkFile file;
    private final Space space;
    private final Rewriter rewriter;
    private final Runnable wake;
    private final Map<Table, Written> watched = new ConcurrentHashMap<>();
    private final Map<Table, Long> failedAt = new HashMap<>();
    private final AtomicInteger untrimmed = new AtomicInteger();
    private volatile long lastWrite = System.nanoTime();
    private volatile long lastBulkWrite = System.nanoTime() - PAUSE_NANOS;

    /** When a rollup last gave way to queries. */
    private long gaveWayAt = System.nanoTime() - REST_NANOS;

    /** What a round of upkeep came to, least pressing first. */
    public enum Progress {
        DONE,
        WAITING,
        WORKED
    }

    private record Written(long nanos) {}

    Upkeep(ChunkFile file, Space space, Rewriter rewriter, Runnable wake) {
        this.file = file;
        this.space = space;
        this.rewriter = rewriter;
        this.wake = wake;
    }

    /** Does one step for each table that needs it. With {@code now}, it does not wait for writes to pause. */
    public synchronized Progress step(boolean now) {
        if (file.damage().isPresent()) {
            // Rewriting a file whose trees are wrong could harm what is still sound.
            return Progress.DONE;
        }
        boolean worked = false;
        failedAt.values().removeIf(nanos -> now || System.nanoTime() - nanos > REST_NANOS);
        for (Map.Entry<Table, Written> entry : watched.entrySet()) {
            if (Thread.currentThread().isInterrupted()) {
                return Progress.WAITING;
            }
            Table table = entry.getKey();
            if (failedAt.putIfAbsent(table, System.nanoTime()) == null) {
                // The next round goes around the damage that this one meets.
                worked |= Damaged.unless(() -> compact(table, entry.getValue(), now))
                        .orElse(true);
                failedAt.remove(table);
            }
        }
        if (purge() || worked) {
            return Progress.WORKED;
        }
        if (file.lacksChecksums()) {
            file.addChecksums();
            untrimmed.set(COMMITS_BEFORE_TRIM);
            return Progress.WORKED;
        }
        boolean trim = now || untrimmed.get() >= COMMITS_BEFORE_TRIM;
        if (trim && (now || System.nanoTime() - lastWrite >= QUIET_NANOS)) {
            if (file.shrink()) {
                return Progress.WORKED;
            }
            untrimmed.set(0);
        }
        return watched.isEmpty() && !space.hasUnused() && untrimmed.get() < COMMITS_BEFORE_TRIM
                ? Progress.DONE
                : Progress.WAITING;
    }

    void written(Table table, List<Chunk> added) {
        long nanos = System.nanoTime();
        lastWrite = nanos;
        if (!added.isEmpty() && !added.get(0).outline().packed()) {
            lastBulkWrite = nanos;
            untrimmed.set(COMMITS_BEFORE_TRIM);
        }
        untrimmed.updateAndGet(commits -> Math.min(commits + 1, COMMITS_BEFORE_TRIM));
        if (watched.put(table, new Written(nanos)) == null
                || table.state().loose().size() % CompactionPolicy.BUSY_RUN == 0) {
            wake.run();
        }
    }

    /** Looks at a table whose loose chunks may be left from an earlier run. */
    void watch(Table table) {
        watched.putIfAbsent(table, new Written(System.nanoTime()));
        wake.run();
    }

    private boolean purge() {
        boolean purged = false;
        while (!Thread.currentThread().isInterrupted() && space.purge()) {
            untrimmed.set(COMMITS_BEFORE_TRIM);
            purged = true;
        }
        return purged;
    }

    private boolean compact(Table table, Written written, boolean now) {
        if (!table.rewriting().tryLock()) {
            return false;
        }
        try {
            if (rewriter.renewSummaries(table)) {
                return true;
            }
            TableState state = table.state();
            Set<Chunk> damaged = table.parts().damaged().keySet();
            long nanos = System.nanoTime();
            boolean quiet = now || nanos - written.nanos() >= QUIET_NANOS;
            boolean maySettle =
                    now || nanos - lastBulkWrite >= PAUSE_NANOS || state.loose().size() > MOST_LOOSE;
            List<Chunk> toSettle = CompactionPolicy.toSettle(state, damaged);
            List<Chunk> toMerge = CompactionPolicy.toMerge(state, quiet && toSettle.isEmpty(), damaged);
            List<Chunk> toRollUp = CompactionPolicy.toRollUp(state, quiet, damaged);
            if (!toMerge.isEmpty()) {
                rewriter.merge(table, toMerge);
            } else if (!toSettle.isEmpty() && maySettle) {
                rewriter.settle(table, toSettle);
            } else if (!toRollUp.isEmpty() && maySettle && (now || nanos - gaveWayAt >= REST_NANOS)) {
                if (!rewriter.rollUp(table, toRollUp)) {
                    gaveWayAt = nanos;
                    return false;
                }
            } else {
                if (quiet && toSettle.isEmpty() && toRollUp.isEmpty()) {
                    watched.remove(table, written);
                }
                return false;
            }
            return true;
        } finally {
            table.rewriting().unlock();
        }
    }
}
