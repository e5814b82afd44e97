package tarn.operator;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Databases;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.api.store.Write;
import tarn.columns.time.Timestamps;
import tarn.operator.TableDraft.Placed;

/**
 * One database's streaming buffers. A buffer is a batch that is still open: its rows are already stored, so a restart has
 * only to find the ones that are held back. One thread at a time may change them.
 */
final class Buffers {
    private final String dbms;
    private final Databases databases;
    private final Services services;
    private final Archive archive;
    private final Map<String, Buffer> byTable = new ConcurrentHashMap<>();
    private final Set<String> recovered = ConcurrentHashMap.newKeySet();

    /** An open batch, with the {@code System.nanoTime()} of its opening and of the end of its hold, if it has one. */
    private record Buffer(Receipt receipt, Original original, long opened, long shows) {
        Buffer(Receipt receipt, Original original) {
            this(
                    receipt,
                    original,
                    System.nanoTime(),
                    System.nanoTime() + TimeUnit.MICROSECONDS.toNanos(receipt.heldMicros(Timestamps.now())));
        }

        long ageMicros() {
            return TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - opened);
        }

        /** The receipt, with what is left of its hold now. */
        Receipt current() {
            long left = Math.max(0, TimeUnit.NANOSECONDS.toMicros(shows - System.nanoTime()));
            return Filing.held(receipt) ? Filing.holding(receipt, left, Timestamps.now()) : receipt;
        }
    }

    Buffers(String dbms, Services services) {
        this.dbms = dbms;
        this.services = services;
        this.databases = services.databases();

        this.archive = services.archive();
    }

    Optional<Receipt> peek(String table) {
        return Optional.ofNullable(byTable.get(table)).map(Buffer::receipt);
    }

    Optional<Long> microsLeft(String table) {
        return Optional.ofNullable(byTable.get(table))
                .map(buffer -> Filing.microsLeft(
                        buffer.current(), services.thresholds().of(dbms, table), buffer.ageMicros()));
    }

    boolean anyDue() {
        return byTable.values().stream().anyMatch(this::due);
    }

    /** The batch that a table's next streamed rows join, if one is open and still fit for them. */
    @Nullable
    Receipt openBatch(String table, int member, long lastRowId) {
        recover(table, member, lastRowId);
        Buffer buffer = byTable.get(table);
        if (buffer == null) {
            return null;
        }
        Receipt open = buffer.current();
        if (open.batch().member() != member || open.lastRowId() > lastRowId || due(buffer)) {
            seal(table);
            return null;
        }
        return open;
    }

    /** Takes note of a committed load, and sends its batch to the archive if that closed it. */
    void committed(Placed placed, Schema types, long insertMicros) {
        Receipt receipt = placed.receipt();
        Buffer buffer = placed.load().buffered() ? byTable.get(receipt.table()) : null;
        Original original = buffer == null ? archive.newOriginal(receipt) : buffer.original();
        if (placed.closesBatch()) {
            original.end(placed, types, insertMicros);
            archive.add(dbms, receipt, original);
            if (buffer != null) {
                byTable.remove(receipt.table());
            }
        } else {
            original.add(placed, types, insertMicros);
            byTable.put(
                    receipt.table(),
                    buffer == null
                            ? new Buffer(receipt, original)
                            : new Buffer(receipt, original, buffer.opened(), buffer.shows()));
        }
    }

    void sealDue() {
        byTable.forEach((table, buffer) -> {
            if (due(buffer)) {
                seal(table);
            }
        });
    }

    void sealAll() {
        byTable.keySet().forEach(this::seal);
    }

    /** Seals the buffers whose rows show. The others save what is left of their hold, for the next run. */
    void close() {
        byTable.forEach((table, buffer) -> {
            if (!Filing.held(buffer.receipt())) {
                seal(table);
            } else if (stored(buffer.receipt())) {
                replace(buffer.current());
            }
        });
    }

    /** Seals a table's buffer. A held batch's receipt says so, since no clock can be trusted to tell it later. */
    void seal(String table) {
        Buffer buffer = byTable.get(table);
        if (buffer == null) {
            return;
        }
        Receipt receipt = buffer.receipt();
        if (Filing.held(receipt) && stored(receipt)) {
            Write shown = replace(receipt.shown());
            services.share(
                    dbms,
                    List.of(new Segment(receipt.batch().member(), receipt.lastRowId(), receipt.lastRowId(), shown)));
        }
        byTable.remove(table);
        archive.add(dbms, receipt, buffer.original());
    }

    /** Opens again the held batch that an earlier run left in a table. */
    void recover(String table, int member, long lastRowId) {
        if (recovered.contains(table)) {
            return;
        }
        Optional<Receipt> held = databases.receiptsAfter(dbms, table, member, lastRowId - 1, 1).stream()
                .findFirst()
                .flatMap(last -> last.number(Filing.OPEN_BATCH) == 0
                        ? Optional.of(last)
                        : databases.receipt(dbms, new BatchId(member, last.number(Filing.OPEN_BATCH))))
                .filter(receipt ->
                        receipt.notes().containsKey(Receipt.HELD_FOR) || receipt.heldMicros(Timestamps.now()) > 0);
        recovered.add(table);
        held.ifPresent(receipt -> {
            archive.expect(dbms, receipt.batch().id());
            byTable.put(table, new Buffer(receipt, Original.lost()));
            try {
                replace(receipt);
            } catch (TarnException failure) {
                // The attempt alone hides the batch again, and the stored receipt says the same already.
            }
        });
    }

    private boolean due(Buffer buffer) {
        return Filing.due(
                buffer.current(),
                services.thresholds().of(dbms, buffer.receipt().table()),
                buffer.ageMicros());
    }

    /** Whether the database has all of a batch. After a drop or a loss, its receipt would claim rows that are not there. */
    private boolean stored(Receipt receipt) {
        return databases
                .receipt(dbms, receipt.batch())
                .filter(found -> found.lastRowId() == receipt.lastRowId())
                .isPresent();
    }

    private Write replace(Receipt receipt) {
        Write write = new Write(receipt.table(), Schema.EMPTY, Rows.of(List.of()), List.of(receipt), null);
        databases.write(dbms, List.of(write));
        return write;
    }
}
