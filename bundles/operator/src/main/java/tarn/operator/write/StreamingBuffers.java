package tarn.operator.write;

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
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.columns.time.Timestamps;
import tarn.operator.archive.BatchArchiver;
import tarn.operator.archive.ReceivedBodies;
import tarn.operator.batch.BatchReceipts;
import tarn.operator.write.PendingTableWrite.StagedLoad;

/**
 * One database's streaming buffers. A buffer is a batch that is still open: its rows are already stored, so a restart has
 * only to find the ones that are held back. One thread at a time may change them.
 */
public final class StreamingBuffers {
    private final String dbms;
    private final DatabaseCatalog databaseCatalog;
    private final OperatorContext context;
    private final BatchArchiver archiver;
    private final Map<String, StreamingBuffer> byTable = new ConcurrentHashMap<>();
    private final Set<String> recoveredTables = ConcurrentHashMap.newKeySet();

    /** An open batch, with the {@code System.nanoTime()} of its opening and of the end of its hold, if it has one. */
    private record StreamingBuffer(Receipt receipt, ReceivedBodies bodies, long openedNanos, long holdEndNanos) {
        StreamingBuffer(Receipt receipt, ReceivedBodies bodies) {
            this(
                    receipt,
                    bodies,
                    System.nanoTime(),
                    System.nanoTime() + TimeUnit.MICROSECONDS.toNanos(receipt.heldMicros(Timestamps.now())));
        }

        long ageMicros() {
            return TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - openedNanos);
        }

        /** The receipt, with what is left of its hold now. */
        Receipt currentReceipt() {
            long left = Math.max(0, TimeUnit.NANOSECONDS.toMicros(holdEndNanos - System.nanoTime()));
            return BatchReceipts.isHeld(receipt) ? BatchReceipts.withHold(receipt, left, Timestamps.now()) : receipt;
        }
    }

    StreamingBuffers(String dbms, OperatorContext context) {
        this.dbms = dbms;
        this.context = context;
        this.databaseCatalog = context.databaseCatalog();

        this.archiver = context.archiver();
    }

    Optional<Receipt> openReceipt(String table) {
        return Optional.ofNullable(byTable.get(table)).map(StreamingBuffer::receipt);
    }

    Optional<Long> microsLeft(String table) {
        return Optional.ofNullable(byTable.get(table))
                .map(buffer -> BatchReceipts.microsUntilSeal(
                        buffer.currentReceipt(), context.thresholds().of(dbms, table), buffer.ageMicros()));
    }

    boolean anyDue() {
        return byTable.values().stream().anyMatch(this::isDue);
    }

    /** The batch that a table's next streamed rows join, if one is open and still fit for them. */
    @Nullable
    Receipt openBatch(String table, int member, long lastRowId) {
        recoverHeldBatch(table, member, lastRowId);
        StreamingBuffer buffer = byTable.get(table);
        if (buffer == null) {
            return null;
        }
        Receipt open = buffer.currentReceipt();
        if (open.batch().member() != member || open.lastRowId() > lastRowId || isDue(buffer)) {
            seal(table);
            return null;
        }
        return open;
    }

    /** Takes note of a committed load, and sends its batch to the archive if that closed it. */
    void onCommitted(StagedLoad stagedLoad, Schema types, long insertMicros) {
        Receipt receipt = stagedLoad.receipt();
        StreamingBuffer buffer = stagedLoad.loadRequest().isBuffered() ? byTable.get(receipt.table()) : null;
        ReceivedBodies bodies = buffer == null ? archiver.newBodies(receipt) : buffer.bodies();
        if (stagedLoad.closesBatch()) {
            bodies.appendLast(stagedLoad, types, insertMicros);
            archiver.enqueue(dbms, receipt, bodies);
            if (buffer != null) {
                byTable.remove(receipt.table());
            }
        } else {
            bodies.append(stagedLoad, types, insertMicros);
            byTable.put(
                    receipt.table(),
                    buffer == null
                            ? new StreamingBuffer(receipt, bodies)
                            : new StreamingBuffer(receipt, bodies, buffer.openedNanos(), buffer.holdEndNanos()));
        }
    }

    void sealDue() {
        byTable.forEach((table, buffer) -> {
            if (isDue(buffer)) {
                seal(table);
            }
        });
    }

    public void sealAll() {
        byTable.keySet().forEach(this::seal);
    }

    /** Seals the buffers whose rows show. The others save what is left of their hold, for the next run. */
    void close() {
        byTable.forEach((table, buffer) -> {
            if (!BatchReceipts.isHeld(buffer.receipt())) {
                seal(table);
            } else if (isFullyStored(buffer.receipt())) {
                rewriteReceipt(buffer.currentReceipt());
            }
        });
    }

    /** Seals a table's buffer. A held batch's receipt says so, since no clock can be trusted to tell it later. */
    public void seal(String table) {
        StreamingBuffer buffer = byTable.get(table);
        if (buffer == null) {
            return;
        }
        Receipt receipt = buffer.receipt();
        if (BatchReceipts.isHeld(receipt) && isFullyStored(receipt)) {
            Write shown = rewriteReceipt(receipt.released());
            context.replicateReceipts(
                    dbms,
                    List.of(new RowSegment(receipt.batch().member(), receipt.lastRowId(), receipt.lastRowId(), shown)));
        }
        byTable.remove(table);
        archiver.enqueue(dbms, receipt, buffer.bodies());
    }

    /** Opens again the held batch that an earlier run left in a table. */
    void recoverHeldBatch(String table, int member, long lastRowId) {
        if (recoveredTables.contains(table)) {
            return;
        }
        Optional<Receipt> held = databaseCatalog.receiptsAfter(dbms, table, member, lastRowId - 1, 1).stream()
                .findFirst()
                .flatMap(last -> last.number(BatchReceipts.OPEN_BATCH_NOTE) == 0
                        ? Optional.of(last)
                        : databaseCatalog.receipt(
                                dbms, new BatchId(member, last.number(BatchReceipts.OPEN_BATCH_NOTE))))
                .filter(receipt ->
                        receipt.notes().containsKey(Receipt.HELD_FOR) || receipt.heldMicros(Timestamps.now()) > 0);
        recoveredTables.add(table);
        held.ifPresent(receipt -> {
            archiver.markPending(dbms, receipt.batch().id());
            byTable.put(table, new StreamingBuffer(receipt, ReceivedBodies.unavailable()));
            try {
                rewriteReceipt(receipt);
            } catch (TarnException failure) {
                // The attempt alone hides the batch again, and the stored receipt says the same already.
            }
        });
    }

    private boolean isDue(StreamingBuffer buffer) {
        return BatchReceipts.isDue(
                buffer.currentReceipt(),
                context.thresholds().of(dbms, buffer.receipt().table()),
                buffer.ageMicros());
    }

    /** Whether the database has all of a batch. After a drop or a loss, its receipt would claim rows that are not there. */
    private boolean isFullyStored(Receipt receipt) {
        return databaseCatalog
                .receipt(dbms, receipt.batch())
                .filter(found -> found.lastRowId() == receipt.lastRowId())
                .isPresent();
    }

    private Write rewriteReceipt(Receipt receipt) {
        Write write = new Write(receipt.table(), Schema.EMPTY, Rows.of(List.of()), List.of(receipt), null);
        databaseCatalog.write(dbms, List.of(write));
        return write;
    }
}
