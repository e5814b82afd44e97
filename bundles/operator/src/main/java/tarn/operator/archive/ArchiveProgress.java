package tarn.operator.archive;

import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import tarn.api.node.Settings;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Receipt;

/**
 * Tracks how far one database has been archived. The saved checkpoint is a change sequence number before which every
 * batch has its file. After a start or a failed write, only the receipts after the checkpoint are swept.
 */
final class ArchiveProgress {
    private static final String SETTINGS_KIND = "archived";
    private static final int PAGE_SIZE = 200;

    /** After this long the kernel has written a file to disk, so the checkpoint can pass it without a sync. */
    private static final long WRITEBACK_NANOS = TimeUnit.SECONDS.toNanos(40);

    private final String dbms;
    private final DatabaseCatalog databases;
    private final Settings settings;
    private final NavigableSet<Long> pendingBatches = new ConcurrentSkipListSet<>();
    private final AtomicBoolean sweepRequested = new AtomicBoolean(true);
    private long sweepCursor = -1;
    private @Nullable ArchiveCheckpoint candidate;

    /**
     * A checkpoint that is not saved yet.
     *
     * @param lastBatchId the highest batch id that can lie before it
     * @param doneAtNanos when all those batches were first seen to be archived; 0 until then
     */
    private record ArchiveCheckpoint(String incarnation, long sequence, long lastBatchId, long doneAtNanos) {}

    ArchiveProgress(String dbms, DatabaseCatalog databases, Settings settings) {
        this.dbms = dbms;
        this.databases = databases;
        this.settings = settings;
    }

    void markPending(long batchId) {
        pendingBatches.add(batchId);
    }

    void clearPending(long batchId) {
        pendingBatches.remove(batchId);
    }

    void requestSweep() {
        sweepRequested.set(true);
    }

    /** Requests a sweep, and moves the checkpoint back to {@code sequence} if the database has fallen behind it. */
    synchronized void sweepFrom(long sequence) {
        requestSweep();
        if (savedSequence() > sequence) {
            saveCheckpoint(databases.incarnation(dbms), sequence);
        }
    }

    boolean isSweepRequested() {
        return sweepRequested.get();
    }

    boolean isComplete() {
        return pendingBatches.isEmpty() && !isSweeping();
    }

    boolean isSweeping() {
        return sweepCursor >= 0 || sweepRequested.get();
    }

    /** The next receipts of the sweep, less those of batches that are open or queued. */
    List<Receipt> nextSweepPage() {
        if (sweepRequested.getAndSet(false) || sweepCursor < 0) {
            candidate = null;
            sweepCursor = savedSequence();
        }
        List<Receipt.Change> page = databases.changes(dbms, sweepCursor, PAGE_SIZE);
        sweepCursor = page.size() < PAGE_SIZE ? -1 : page.get(PAGE_SIZE - 1).sequence();
        return page.stream()
                .map(Receipt.Change::receipt)
                .filter(receipt -> !pendingBatches.contains(receipt.batch().id()))
                .toList();
    }

    /** Proposes a checkpoint, and saves it on a later call once its batches are archived and on disk. */
    synchronized void advanceCheckpoint(LongSupplier lastBatchId) {
        long now = System.nanoTime();
        ArchiveCheckpoint checkpoint = candidate;
        if (checkpoint == null) {
            candidate = new ArchiveCheckpoint(
                    databases.incarnation(dbms), databases.lastSequence(dbms), lastBatchId.getAsLong(), 0);
        } else if (checkpoint.doneAtNanos() == 0 && pendingBatches.floor(checkpoint.lastBatchId()) == null) {
            candidate = new ArchiveCheckpoint(
                    checkpoint.incarnation(), checkpoint.sequence(), checkpoint.lastBatchId(), now);
        } else if (checkpoint.doneAtNanos() != 0 && now - checkpoint.doneAtNanos() > WRITEBACK_NANOS && !isSweeping()) {
            saveCheckpoint(checkpoint.incarnation(), checkpoint.sequence());
            candidate = null;
        }
    }

    private long savedSequence() {
        String incarnation = databases.incarnation(dbms);
        return settings.find(SETTINGS_KIND, dbms)
                .filter(saved -> incarnation.equals(saved.get("incarnation")))
                .map(saved -> Long.parseLong(saved.get("sequence")))
                .orElse(0L);
    }

    private void saveCheckpoint(String incarnation, long sequence) {
        Map<String, String> values = Map.of("incarnation", incarnation, "sequence", Long.toString(sequence));
        if (!values.equals(settings.find(SETTINGS_KIND, dbms).orElse(Map.of()))) {
            settings.put(SETTINGS_KIND, dbms, values);
        }
    }
}
