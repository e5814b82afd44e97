package tarn.operator;

import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import tarn.api.node.Settings;
import tarn.api.store.Databases;
import tarn.api.store.Receipt;

/**
 * How far one database has been archived: a saved point in its order of changes, before which every copy was written. A
 * start, or a copy that failed, leads to a sweep of the receipts after that point, and never of all of them.
 */
final class ArchiveProgress {
    private static final String KIND = "archived";
    private static final int PAGE = 200;

    /** By this age the kernel has written a file back, so the point can pass it without a sync. */
    private static final long SETTLING_NANOS = TimeUnit.SECONDS.toNanos(40);

    private final String dbms;
    private final Databases databases;
    private final Settings settings;
    private final NavigableSet<Long> unfinished = new ConcurrentSkipListSet<>();
    private final AtomicBoolean sweepWanted = new AtomicBoolean(true);
    private long sweptTo = -1;
    private @Nullable Point candidate;

    /** A point, the last batch id that can lie before it, and the {@code System.nanoTime()} at which those were seen done. */
    private record Point(String incarnation, long sequence, long lastId, long doneAt) {}

    ArchiveProgress(String dbms, Databases databases, Settings settings) {
        this.dbms = dbms;
        this.databases = databases;
        this.settings = settings;
    }

    void begin(long batchId) {
        unfinished.add(batchId);
    }

    void end(long batchId) {
        unfinished.remove(batchId);
    }

    void sweepAgain() {
        sweepWanted.set(true);
    }

    /** Moves the saved point back if the database has gone back behind it, and asks for a sweep. */
    synchronized void sweepFrom(long sequence) {
        sweepAgain();
        if (savedSequence() > sequence) {
            save(databases.incarnation(dbms), sequence);
        }
    }

    boolean sweeping() {
        return sweptTo >= 0 || sweepWanted.get();
    }

    /** The next receipts of the sweep, less those of batches that are open or queued. */
    List<Receipt> nextToSweep() {
        if (sweepWanted.getAndSet(false) || sweptTo < 0) {
            candidate = null;
            sweptTo = savedSequence();
        }
        List<Receipt.Change> page = databases.changes(dbms, sweptTo, PAGE);
        sweptTo = page.size() < PAGE ? -1 : page.get(PAGE - 1).sequence();
        return page.stream()
                .map(Receipt.Change::receipt)
                .filter(receipt -> !unfinished.contains(receipt.batch().id()))
                .toList();
    }

    /** Moves the saved point on when it safely can. */
    synchronized void advance(LongSupplier lastId) {
        long now = System.nanoTime();
        Point point = candidate;
        if (point == null) {
            candidate = new Point(databases.incarnation(dbms), databases.lastSequence(dbms), lastId.getAsLong(), 0);
        } else if (point.doneAt() == 0 && unfinished.floor(point.lastId()) == null) {
            candidate = new Point(point.incarnation(), point.sequence(), point.lastId(), now);
        } else if (point.doneAt() != 0 && now - point.doneAt() > SETTLING_NANOS && !sweeping()) {
            save(point.incarnation(), point.sequence());
            candidate = null;
        }
    }

    private long savedSequence() {
        String incarnation = databases.incarnation(dbms);
        return settings.find(KIND, dbms)
                .filter(saved -> incarnation.equals(saved.get("incarnation")))
                .map(saved -> Long.parseLong(saved.get("sequence")))
                .orElse(0L);
    }

    private void save(String incarnation, long sequence) {
        Map<String, String> values = Map.of("incarnation", incarnation, "sequence", Long.toString(sequence));
        if (!values.equals(settings.find(KIND, dbms).orElse(Map.of()))) {
            settings.put(KIND, dbms, values);
        }
    }
}
