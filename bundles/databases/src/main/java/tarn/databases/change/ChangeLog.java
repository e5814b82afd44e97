package tarn.databases.change;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import tarn.api.change.RowChange;
import tarn.api.data.ChangeStamp;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.columns.time.Timestamps;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.write.DropExecutor;

/** One table's changes, as its receipts hold them, and the locks that order its writes. */
public final class ChangeLog {
    /** How long a change can be found by its id. */
    static final long ID_LIFE_MICROS = TimeUnit.DAYS.toMicros(30);

    /** The hash of a change that has no id. */
    public static final String NO_ID = "0";

    private static final int PAGE_SIZE = 64;
    private static final long LOCK_TIMEOUT_SECONDS = 30;
    private static final AtomicLong LAST_BATCH_ID = new AtomicLong();

    private final DatabaseConnection connection;
    private final String table;
    private final DropExecutor drops;

    /** Held while rows are added, or compared by their keys. It is taken before {@link #changeLock}. */
    final Lock keyLock = new ReentrantLock();

    /** Held while a change is logged and applied. */
    final Lock changeLock = new ReentrantLock();

    /** By member, its last receipt's {@code lastRowId} and counter. */
    private final Map<Integer, long[]> lastCounters = new ConcurrentHashMap<>();

    ChangeLog(DatabaseConnection connection, String table, DropExecutor drops) {
        this.connection = connection;
        this.table = table;
        this.drops = drops;
    }

    DatabaseConnection connection() {
        return connection;
    }

    String table() {
        return table;
    }

    Map<Integer, Long> marks() {
        return drops.highWaterMarks(connection, table);
    }

    void lock(Lock lock) {
        try {
            if (lock.tryLock(LOCK_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                return;
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY, "Table %s.%s is being changed. Try again shortly.".formatted(connection.name(), table));
    }

    /** An origin keeps its counter while no other has passed it, so that its streaming batch can stay open. */
    public long nextLoadCounter(int origin) {
        ChangeStamp last = lastStamp(false);
        return last.counter() > 0 && last.member() == origin ? last.counter() : last.counter() + 1;
    }

    /** The segment that logs a new change of this member's. The caller holds {@link #changeLock} until it is stored. */
    RowSegment next(int origin, String hash, RowEdit edit, List<String> columns, Schema schema) {
        long position = marks().getOrDefault(-origin, 0L);
        long now = Timestamps.now();
        // The time keeps ids from repeating after a table and its receipts are dropped.
        long least = Math.max(now, connection.store().lastBatchId(connection.database(), -origin) + 1);
        long batchId = LAST_BATCH_ID.updateAndGet(last -> Math.max(last + 1, least));
        ChangeStamp stamp = new ChangeStamp(lastStamp(true).counter() + 1, origin);
        Receipt receipt = new RowChange(stamp, edit.deleted(), edit.updated(), columns)
                .toReceipt(batchId, table, hash, now, position + 1);
        return new RowSegment(
                -origin, position, position + 1, new Write(table, schema, edit.values(), List.of(receipt), null));
    }

    /** The receipt of the change whose id has this hash. */
    public Optional<Receipt> find(String hash) {
        if (hash.equals(NO_ID)) {
            return Optional.empty();
        }
        return connection.store().receiptsWithHash(connection.database(), table, hash).stream()
                .filter(RowChange::isChange)
                .findFirst();
    }

    /** The changes that a member with these high-water marks lacks. */
    public Stream<Receipt> after(Map<Integer, Long> marks) {
        return connection.lastRowIds(table).entrySet().stream()
                .filter(last -> HighWaterMarks.countsChanges(last.getKey())
                        && last.getValue() > marks.getOrDefault(last.getKey(), 0L))
                .flatMap(last -> of(last.getKey(), marks.getOrDefault(last.getKey(), 0L)));
    }

    /** The updates that win over one with this stamp. */
    List<RowChange> updatesLaterThan(ChangeStamp stamp) {
        return connection.lastRowIds(table).entrySet().stream()
                .filter(last -> HighWaterMarks.countsChanges(last.getKey())
                        && stampAt(last.getKey(), last.getValue()).compareTo(stamp) > 0)
                .flatMap(last -> of(last.getKey(), 0))
                .filter(receipt ->
                        RowChange.updates(receipt) && RowChange.stampOf(receipt).compareTo(stamp) > 0)
                .map(RowChange::of)
                .toList();
    }

    /** The changes of one negated origin after a position, read a page at a time. */
    Stream<Receipt> of(int member, long position) {
        return Stream.iterate(
                        page(member, position, PAGE_SIZE),
                        page -> !page.isEmpty(),
                        page -> page.size() < PAGE_SIZE
                                ? List.of()
                                : page(member, page.get(page.size() - 1).lastRowId(), PAGE_SIZE))
                .flatMap(List::stream);
    }

    private List<Receipt> page(int member, long after, int limit) {
        return connection.store().receiptsAfter(connection.database(), table, member, after, limit);
    }

    private ChangeStamp lastStamp(boolean ofChanges) {
        return connection.lastRowIds(table).entrySet().stream()
                .filter(last -> HighWaterMarks.countsChanges(last.getKey()) == ofChanges)
                .map(last -> stampAt(last.getKey(), last.getValue()))
                .max(Comparator.naturalOrder())
                .orElse(new ChangeStamp(0, 0));
    }

    private ChangeStamp stampAt(int member, long lastRowId) {
        long[] known = lastCounters.get(member);
        if (known == null || known[0] != lastRowId) {
            long counter = page(member, lastRowId - 1, 1).stream()
                    .mapToLong(receipt -> receipt.number(Receipt.COUNTER))
                    .sum();
            known = new long[] {lastRowId, counter};
            lastCounters.put(member, known);
        }
        return new ChangeStamp(known[1], Math.abs(member));
    }
}
