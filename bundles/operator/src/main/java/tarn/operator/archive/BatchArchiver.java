package tarn.operator.archive;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.ErrorLog;
import tarn.api.node.Settings;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.kit.Worker;
import tarn.operator.archive.ArchiveQueue.ArchiveJob;
import tarn.operator.batch.BatchIdAllocator;
import tarn.operator.batch.BatchReceipts;

/** Copies each closed batch to the archive, after its reply. The copies are read only to restore missing rows. */
public final class BatchArchiver implements AutoCloseable {
    private static final String SETTINGS_KIND = "operator";
    private static final String DELETED_KEY = "archive deleted";
    private static final Duration MAINTENANCE_INTERVAL = Duration.ofSeconds(2);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

    /** A guess, which only sizes a buffer. */
    private static final long PRINTED_ROW_BYTES = 128;

    private final DatabaseCatalog databases;
    private final NetworkTopology topology;
    private final Settings settings;
    private final ErrorLog errors;
    private final BatchIdAllocator batchIds;
    private final ArchiveIndex index;
    private final ArchiveFiles files;
    private final StoredRowPrinter rowPrinter;
    private final ArchiveQueue queue = new ArchiveQueue();
    private final AtomicLong freeBufferBytes = new AtomicLong(8 << 20);
    private final Map<String, ArchiveProgress> progress = new ConcurrentHashMap<>();
    private final Worker worker = new Worker("archive", this::runOnce);
    private long nextMaintenanceNanos = System.nanoTime();
    private boolean failing;

    public BatchArchiver(
            DatabaseCatalog databases,
            ArchiveIndex index,
            NetworkTopology topology,
            Settings settings,
            ErrorLog errors,
            BatchIdAllocator batchIds) {
        this.databases = databases;
        this.topology = topology;
        this.settings = settings;
        this.errors = errors;
        this.batchIds = batchIds;
        this.index = index;
        this.files = new ArchiveFiles(index);
        this.rowPrinter = new StoredRowPrinter(databases);
    }

    public void start() {
        worker.start();
    }

    public ArchiveQueue queue() {
        return queue;
    }

    public ArchiveIndex index() {
        return index;
    }

    /** Requests a sweep of the batches stored from this point on, so that restored batches get their archive files. */
    public void sweepFromNow(String dbms) {
        progressOf(dbms).sweepFrom(databases.lastSequence(dbms));
    }

    public void requestSweep(String dbms) {
        progressOf(dbms).requestSweep();
    }

    public ReceivedBodies newBodies(Receipt receipt) {
        return receipt.notes().containsKey(BatchReceipts.ARCHIVE_NOTE)
                ? new ReceivedBodies(freeBufferBytes)
                : ReceivedBodies.unavailable();
    }

    /** Call before a batch commits. {@link #enqueue} or {@link #clearPending} must follow. */
    public void markPending(String dbms, long batchId) {
        progressOf(dbms).markPending(batchId);
    }

    public void clearPending(String dbms, long batchId) {
        progressOf(dbms).clearPending(batchId);
    }

    public void enqueue(String dbms, Receipt receipt, ReceivedBodies bodies) {
        ArchiveJob job = new ArchiveJob(dbms, receipt, bodies);
        if (!receipt.notes().containsKey(BatchReceipts.ARCHIVE_NOTE)) {
            clearPending(dbms, receipt.batch().id());
        } else if (queue.offer(job)) {
            worker.wake();
        } else {
            deferToSweep(job);
        }
    }

    /** Deletes the copies made up to a time. A sweep does not bring them back. */
    public void deleteUpTo(long micros) throws IOException {
        files.deleteUpTo(micros);
        long previousMicros = deletionMark("micros", Long.MIN_VALUE);
        if (micros > previousMicros || previousMicros > Timestamps.now()) {
            settings.put(
                    SETTINGS_KIND,
                    DELETED_KEY,
                    Map.of("micros", Long.toString(micros), "batch", Long.toString(batchIds.last())));
        }
    }

    private Duration runOnce() {
        ArchiveJob job = queue.peek();
        if (job != null) {
            write(job);
            queue.remove();
        }
        if (System.nanoTime() - nextMaintenanceNanos >= 0) {
            boolean moreToSweep = false;
            for (Database database : databases.connected()) {
                moreToSweep |= maintain(database.name());
            }
            nextMaintenanceNanos = System.nanoTime() + (moreToSweep ? 0 : MAINTENANCE_INTERVAL.toNanos());
        }
        return job != null ? Duration.ZERO : Duration.ofNanos(Math.max(0, nextMaintenanceNanos - System.nanoTime()));
    }

    private void write(ArchiveJob job) {
        try {
            Optional<ArchiveFileName> name = job.bodies().fileName(job.dbms(), job.receipt());
            if (name.isPresent()) {
                files.write(name.get(), job.bodies().size(), job.bodies()::writeTo);
            } else {
                writeFromRows(job.dbms(), job.receipt());
            }
            job.bodies().close();
            clearPending(job.dbms(), job.receipt().batch().id());
            failing = false;
        } catch (IOException | RuntimeException failure) {
            deferToSweep(job);
            reportFailure(failure);
        }
    }

    private void writeFromRows(String dbms, Receipt queued) throws IOException {
        Receipt receipt = databases.receipt(dbms, queued.batch()).orElse(null);
        if (receipt != null && receipt.rows() > 0) {
            files.write(
                    ArchiveFileName.ofPrinted(dbms, receipt),
                    receipt.rows() * PRINTED_ROW_BYTES,
                    out -> rowPrinter.write(dbms, receipt, out));
        }
    }

    /**
     * Leaves a batch to the next sweep. The sweep is requested both before and after the batch stops being pending, so
     * that no concurrent sweep or checkpoint can miss it.
     */
    private void deferToSweep(ArchiveJob job) {
        job.bodies().close();
        ArchiveProgress dbProgress = progressOf(job.dbms());
        dbProgress.requestSweep();
        dbProgress.clearPending(job.receipt().batch().id());
        dbProgress.requestSweep();
    }

    /** Sweeps one page of receipts or advances the checkpoint. Returns whether there is more to sweep. */
    private boolean maintain(String dbms) {
        ArchiveProgress dbProgress = progressOf(dbms);
        try {
            if (index.records().searching(dbms)) {
                // A partly restored batch must not be archived as if it were complete.
                return false;
            }
            if (!dbProgress.isSweeping()) {
                dbProgress.advanceCheckpoint(batchIds::last);
                return false;
            }
            long deletedUpTo = deletionMark("micros", Long.MIN_VALUE);
            // Batches with higher ids were not deleted, whatever their timestamps say.
            long lastDeleted = deletionMark("batch", Long.MAX_VALUE);
            for (Receipt receipt : dbProgress.nextSweepPage()) {
                if (receipt.notes().containsKey(BatchReceipts.ARCHIVE_NOTE)
                        && topology.origins().contains(receipt.batch().member())
                        && (receipt.fileTimeMicros() > deletedUpTo
                                || receipt.batch().id() > lastDeleted)
                        && !files.hasIntactCopy(dbms, receipt)) {
                    writeFromRows(dbms, receipt);
                }
            }
            return dbProgress.isSweeping();
        } catch (IOException | TarnException failure) {
            dbProgress.requestSweep();
            reportFailure(failure);
            return false;
        }
    }

    private long deletionMark(String field, long fallback) {
        return settings.find(SETTINGS_KIND, DELETED_KEY)
                .map(saved -> saved.get(field))
                .map(Long::parseLong)
                .orElse(fallback);
    }

    private void reportFailure(Exception failure) {
        if (!failing && !worker.closed()) {
            failing = true;
            errors.add(TarnException.of("write to the archive", failure).getMessage()
                    + " The rows are stored, and the archive will be brought up to date from them.");
        }
    }

    private ArchiveProgress progressOf(String dbms) {
        return progress.computeIfAbsent(dbms, name -> new ArchiveProgress(name, databases, settings));
    }

    /** Waits briefly for the queue to empty. The next start archives the rest from the stored rows. */
    @Override
    public void close() {
        queue.awaitEmpty(CLOSE_TIMEOUT);
        worker.close();
        queue.discard();
    }
}
