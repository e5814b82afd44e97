package tarn.operator;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.node.ErrorLog;
import tarn.api.node.Settings;
import tarn.api.store.Database;
import tarn.api.store.Databases;
import tarn.api.store.Receipt;
import tarn.columns.time.Timestamps;
import tarn.kit.Worker;
import tarn.operator.ArchiveQueue.Job;

/** Copies each closed batch to the archive, after its reply. The copies are read only to restore missing rows. */
final class Archive implements AutoCloseable {
    private static final String KIND = "operator";
    private static final String DELETED = "archive deleted";
    private static final Duration REST = Duration.ofSeconds(2);
    private static final Duration LAST_CHANCE = Duration.ofSeconds(2);

    private final Databases databases;
    private final Topology topology;
    private final Settings settings;
    private final ErrorLog errors;
    private final BatchIds ids;
    private final ArchiveIndex index;
    private final ArchiveFiles files;
    private final StoredJson storedJson;
    private final ArchiveQueue queue = new ArchiveQueue();
    private final AtomicLong bufferRoom = new AtomicLong(8 << 20);
    private final Map<String, ArchiveProgress> progress = new ConcurrentHashMap<>();
    private final Worker worker = new Worker("archive", this::step);
    private long nextUpkeep = System.nanoTime();
    private boolean failing;

    Archive(
            Databases databases,
            ArchiveIndex index,
            Topology topology,
            Settings settings,
            ErrorLog errors,
            BatchIds ids) {
        this.databases = databases;
        this.topology = topology;
        this.settings = settings;
        this.errors = errors;
        this.ids = ids;
        this.index = index;
        this.files = new ArchiveFiles(index);
        this.storedJson = new StoredJson(databases);
    }

    void start() {
        worker.start();
    }

    ArchiveQueue queue() {
        return queue;
    }

    ArchiveIndex index() {
        return index;
    }

    /** Has the copies checked of the batches that are stored from now on, as restored ones are. */
    void sweepFromNow(String dbms) {
        progressOf(dbms).sweepFrom(databases.lastSequence(dbms));
    }

    void sweepAgain(String dbms) {
        progressOf(dbms).sweepAgain();
    }

    Original newOriginal(Receipt receipt) {
        return receipt.notes().containsKey(Filing.ARCHIVE) ? new Original(bufferRoom) : Original.lost();
    }

    /** A batch is about to be committed, and will be either added or cancelled. */
    void expect(String dbms, long batchId) {
        progressOf(dbms).begin(batchId);
    }

    void cancel(String dbms, long batchId) {
        progressOf(dbms).end(batchId);
    }

    void add(String dbms, Receipt receipt, Original original) {
        Job job = new Job(dbms, receipt, original);
        if (!receipt.notes().containsKey(Filing.ARCHIVE)) {
            cancel(dbms, receipt.batch().id());
        } else if (queue.offer(job)) {
            worker.wake();
        } else {
            giveUp(job);
        }
    }

    /** Deletes the copies made up to a time. A sweep does not bring them back. */
    long deleteUpTo(long micros) throws IOException {
        long deleted = files.deleteUpTo(micros);
        long before = deleted("micros", Long.MIN_VALUE);
        if (micros > before || before > Timestamps.now()) {
            settings.put(KIND, DELETED, Map.of("micros", Long.toString(micros), "batch", Long.toString(ids.last())));
        }
        return deleted;
    }

    private Duration step() {
        Job job = queue.peek();
        if (job != null) {
            write(job);
            queue.remove();
        }
        if (System.nanoTime() - nextUpkeep >= 0) {
            boolean more = false;
            for (Database database : databases.connected()) {
                more |= upkeep(database.name());
            }
            nextUpkeep = System.nanoTime() + (more ? 0 : REST.toNanos());
        }
        return job != null ? Duration.ZERO : Duration.ofNanos(Math.max(0, nextUpkeep - System.nanoTime()));
    }

    private void write(Job job) {
        try {
            if (job.original().complete()) {
                files.write(job.dbms(), job.receipt(), true, job.original()::writeTo);
            } else {
                writeFromRows(job.dbms(), job.receipt());
            }
            job.original().close();
            cancel(job.dbms(), job.receipt().batch().id());
            failing = false;
        } catch (IOException | RuntimeException failure) {
            giveUp(job);
            report(failure);
        }
    }

    private void writeFromRows(String dbms, Receipt known) throws IOException {
        Receipt receipt = databases.receipt(dbms, known.batch()).orElse(null);
        if (receipt != null && receipt.rows() > 0) {
            files.write(dbms, receipt, false, out -> storedJson.write(dbms, receipt, out));
        }
    }

    /** Leaves a batch to the next sweep. It is asked for on both sides of the end, so no sweep or save slips between. */
    private void giveUp(Job job) {
        job.original().close();
        ArchiveProgress database = progressOf(job.dbms());
        database.sweepAgain();
        database.end(job.receipt().batch().id());
        database.sweepAgain();
    }

    /** Sweeps a page or moves the saved point on, and returns whether there is more to sweep. */
    private boolean upkeep(String dbms) {
        ArchiveProgress database = progressOf(dbms);
        try {
            if (index.records().searching(dbms)) {
                // A batch that is half restored must not be copied as if it were whole.
                return false;
            }
            if (!database.sweeping()) {
                database.advance(ids::last);
                return false;
            }
            long deletedUpTo = deleted("micros", Long.MIN_VALUE);
            // Later batches were not deleted, whatever the clock said of them.
            long lastDeleted = deleted("batch", Long.MAX_VALUE);
            for (Receipt receipt : database.nextToSweep()) {
                if (receipt.notes().containsKey(Filing.ARCHIVE)
                        && topology.origins().contains(receipt.batch().member())
                        && (receipt.fileTimeMicros() > deletedUpTo
                                || receipt.batch().id() > lastDeleted)
                        && !files.intact(dbms, receipt)) {
                    writeFromRows(dbms, receipt);
                }
            }
            return database.sweeping();
        } catch (IOException | TarnException failure) {
            database.sweepAgain();
            report(failure);
            return false;
        }
    }

    private long deleted(String field, long otherwise) {
        return settings.find(KIND, DELETED)
                .map(saved -> saved.get(field))
                .map(Long::parseLong)
                .orElse(otherwise);
    }

    private void report(Exception failure) {
        if (!failing && !worker.closed()) {
            failing = true;
            errors.add(TarnException.of("write to the archive", failure).getMessage()
                    + " The rows are stored, and the archive will be brought up to date from them.");
        }
    }

    private ArchiveProgress progressOf(String dbms) {
        return progress.computeIfAbsent(dbms, name -> new ArchiveProgress(name, databases, settings));
    }

    /** Gives the queue a moment to empty. The next start writes whatever is left from the stored rows. */
    @Override
    public void close() {
        queue.awaitEmpty(LAST_CHANCE);
        worker.close();
        queue.discard();
    }
}
