package tarn.databases;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.ErrorLog;
import tarn.api.store.MissingRows;
import tarn.api.store.Receipt;
import tarn.databases.CommitLog.Mark;
import tarn.databases.CommitLog.Series;

/** Compares one connected database with its {@link CommitLog}: at first use, and whenever its store may have gone back. */
final class CommitAudit {
    /** For so long after a loss is found, writes and scans wait for the search rather than go on or fail. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(6);

    private final Connection connection;
    private final CommitLog log;
    private final DropLog drops;
    private final ErrorLog errors;
    private volatile long auditedEpoch = -1;
    private volatile List<MissingRows> missing = List.of();
    private volatile CountDownLatch search = new CountDownLatch(0);
    private volatile long searchBegan;

    CommitAudit(Connection connection, CommitLog log, DropLog drops, ErrorLog errors) {
        this.connection = connection;
        this.log = log;
        this.drops = drops;
        this.errors = errors;
    }

    CommitLog log() {
        return log;
    }

    void acknowledge(List<Receipt> receipts) {
        Map<Series, Mark> reached = new HashMap<>();
        for (Receipt receipt : receipts) {
            reached.merge(
                    new Series(receipt.table(), receipt.batch().member()),
                    new Mark(receipt.lastRowId(), receipt.batch().id()),
                    Mark::max);
        }
        if (!reached.isEmpty()) {
            log.raise(reached);
        }
    }

    List<MissingRows> missing() {
        return auditedEpoch == connection.epoch() && missing.isEmpty() ? List.of() : refresh();
    }

    /** What is missing and no longer being searched for. Answered from memory. */
    List<MissingRows> lost() {
        // Every scan asks.
        if (missing.isEmpty() && log.skipped().isEmpty()) {
            return List.of();
        }
        return Stream.concat(log.skipped().stream(), search.getCount() > 0 ? Stream.empty() : missing.stream())
                .filter(rows -> dropped(rows.table(), rows.origin()) < rows.upTo())
                .toList();
    }

    boolean searching() {
        return !missing().isEmpty() && search.getCount() > 0;
    }

    /** Returns whether the search has ended. */
    boolean awaitSearch() {
        try {
            return !searching() || search.await(searchBegan + PATIENCE_NANOS - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    synchronized void endSearch() {
        refresh();
        search.countDown();
    }

    synchronized List<MissingRows> accept() {
        endSearch();
        List<MissingRows> accepted = lost();
        log.forget(missing);
        missing = List.of();
        return accepted;
    }

    private synchronized List<MissingRows> refresh() {
        long epoch = connection.epoch();
        if (auditedEpoch != epoch) {
            audit();
            auditedEpoch = epoch;
        } else if (!missing.isEmpty()) {
            missing = missing.stream().flatMap(rows -> still(rows).stream()).toList();
        }
        if (missing.isEmpty()) {
            search.countDown();
        }
        return missing;
    }

    /** The marks are read before the store, so a commit that is under way cannot look lost. */
    private void audit() {
        Map<Series, Mark> marks = log.marks();
        Set<String> tables = new TreeSet<>(connection.store().tables(connection.database()));
        marks.keySet().forEach(series -> tables.add(series.table()));
        Set<String> readable = new HashSet<>();
        Map<Series, Mark> unrecorded = new HashMap<>();
        for (String table : tables) {
            try {
                connection.lastRowIds(table).forEach((origin, rowId) -> {
                    Mark mark = marks.get(new Series(table, origin));
                    if (mark == null || mark.rowId() < rowId) {
                        long batch = connection.store().lastBatchId(connection.database(), origin);
                        unrecorded.put(new Series(table, origin), new Mark(rowId, batch));
                    }
                });
                readable.add(table);
            } catch (TarnException failure) {
                // A damaged receipt fails the calls that need it, and the other tables go on.
                if (failure.code() != ErrorCode.DAMAGED) {
                    throw failure;
                }
            }
        }
        if (!unrecorded.isEmpty()) {
            log.raise(unrecorded);
        }
        report(marks.entrySet().stream()
                .filter(entry -> readable.contains(entry.getKey().table()))
                .flatMap(entry -> below(entry.getKey(), entry.getValue()).stream())
                .sorted(Comparator.comparing(MissingRows::table).thenComparingInt(MissingRows::origin))
                .toList());
    }

    private void report(List<MissingRows> found) {
        List<MissingRows> fresh =
                found.stream().filter(rows -> !missing.contains(rows)).toList();
        if (!fresh.isEmpty() && search.getCount() == 0) {
            searchBegan = System.nanoTime();
            search = new CountDownLatch(1);
        }
        missing = found;
        for (MissingRows rows : fresh) {
            errors.add(
                    rows.describe(connection.name())
                            + " are missing from the database. They will be restored from a replica or the archive if possible.");
        }
    }

    private Optional<MissingRows> still(MissingRows rows) {
        Series series = new Series(rows.table(), rows.origin());
        return held(series) == rows.after()
                ? Optional.of(rows)
                : below(series, new Mark(rows.upTo(), rows.lastBatch()));
    }

    private Optional<MissingRows> below(Series series, Mark mark) {
        long held = held(series);
        if (held >= mark.rowId()) {
            return Optional.empty();
        }
        // A streaming batch may have gone on after its last row here.
        long firstBatch =
                connection
                        .store()
                        .receiptsAfter(connection.database(), series.table(), series.origin(), held - 1, 1)
                        .stream()
                        .mapToLong(last -> last.batch().id() + (last.notes().containsKey(Receipt.STREAMED) ? 0 : 1))
                        .findFirst()
                        .orElse(1);
        return Optional.of(new MissingRows(
                series.table(), series.origin(), held, mark.rowId(), Math.min(firstBatch, mark.batch()), mark.batch()));
    }

    private long held(Series series) {
        long stored = connection.lastRowIds(series.table()).getOrDefault(series.origin(), 0L);
        return Math.max(stored, dropped(series.table(), series.origin()));
    }

    /** Drops that have only begun count too: their rows may be gone already. */
    private long dropped(String table, int origin) {
        long begun = drops.begun(connection.name()).stream()
                .filter(drop -> drop.table().equals(table) && drop.range() == null)
                .mapToLong(drop -> drop.frontier().getOrDefault(origin, 0L))
                .max()
                .orElse(0);
        return Math.max(begun, drops.frontier(connection.name(), table).getOrDefault(origin, 0L));
    }
}
