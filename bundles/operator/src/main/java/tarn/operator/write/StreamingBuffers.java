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
import tarn.operator.batch.StagedLoad;

/**
 * One database's streaming buffers. A buffer is a batch that is still open. Its rows are already stored, so a restart
 * only has to find the held batches, whose rows are hidden from queries. One thread at a time may change the buffers.
 */
public final class StreamingBuffers {
    private final String dbms;
    private final DatabaseCatalog databases;
    private final LoaderServices context;
    private final BatchArchiver archiver;
    private final Map<String, StreamingBuffer> byTable = new ConcurrentHashMap<>();
    private final Set<String> recoveredTables = ConcurrentHashMap.newKeySet();

    /** An open batch. Both times are {@code System.nanoTime()} values; the second matters only if the batch is held. */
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

        /** The receipt, updated with the remaining hold time. */
        Receipt currentReceipt() {
            long left = Math.max(0, TimeUnit.NANOSECONDS.toMicros(holdEndNanos - System.nanoTime()));
            return BatchReceipts.isHeld(receipt) ? BatchReceipts.withHold(receipt, left, Timestamps.now()) : receipt;
        }
    }

    StreamingBuffers(String dbms, LoaderServices context) {
        this.dbms = dbms;
        this.context = context;
        this.databases = context.databases();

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

    /** The open batch that a table's next streamed rows join, or null. A batch that cannot take them is sealed. */
    @Nullable
    Receipt openBatch(String table, int member, long lastRowId, long counter) {
        recoverHeldBatch(table, member, lastRowId);
        StreamingBuffer buffer = byTable.get(table);
        if (buffer == null) {
            return null;
        }
        Receipt open = buffer.currentReceipt();
        if (open.batch().member() != member
                || open.lastRowId() > lastRowId
                || open.number(Receipt.COUNTER) != counter
                || isDue(buffer)) {
            seal(table);
            return null;
        }
        return open;
    }

    /** Records a committed load, and queues its batch for the archive if the load closed it. */
    void onCommitted(StagedLoad staged, Schema types, long insertMicros) {
        Receipt receipt = staged.receipt();
        StreamingBuffer buffer = staged.load().isBuffered() ? byTable.get(receipt.table()) : null;
        ReceivedBodies bodies = buffer == null ? archiver.newBodies(receipt) : buffer.bodies();
        if (staged.closesBatch()) {
            bodies.appendLast(staged, types, insertMicros);
            archiver.enqueue(dbms, receipt, bodies);
            if (buffer != null) {
                byTable.remove(receipt.table());
            }
        } else {
            bodies.append(staged, types, insertMicros);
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

    /** Seals the buffers whose rows are visible. Held buffers save their remaining hold time for the next start. */
    void close() {
        byTable.forEach((table, buffer) -> {
            if (!BatchReceipts.isHeld(buffer.receipt())) {
                seal(table);
            } else if (isFullyStored(buffer.receipt())) {
                rewriteReceipt(buffer.currentReceipt());
            }
        });
    }

    /**
     * Seals a table's buffer. The end of a hold is written to the receipt, since the clock may be wrong after a
     * restart.
     */
    public void seal(String table) {
        StreamingBuffer buffer = byTable.get(table);
        if (buffer == null) {
            return;
        }
        Receipt receipt = buffer.receipt();
        if (BatchReceipts.isHeld(receipt) && isFullyStored(receipt)) {
            Write released = rewriteReceipt(receipt.released());
            context.replicateReceipts(
                    dbms,
                    List.of(new RowSegment(
                            receipt.batch().member(), receipt.lastRowId(), receipt.lastRowId(), released)));
        }
        byTable.remove(table);
        archiver.enqueue(dbms, receipt, buffer.bodies());
    }

    /** Reopens the held batch, if any, that a table had when the operator last stopped. */
    void recoverHeldBatch(String table, int member, long lastRowId) {
        if (recoveredTables.contains(table)) {
            return;
        }
        Optional<Receipt> held = databases.receiptsAfter(dbms, table, member, lastRowId - 1, 1).stream()
                .findFirst()
                .flatMap(last -> last.number(BatchReceipts.OPEN_BATCH_NOTE) == 0
                        ? Optional.of(last)
                        : databases.receipt(dbms, new BatchId(member, last.number(BatchReceipts.OPEN_BATCH_NOTE))))
                .filter(receipt ->
                        receipt.notes().containsKey(Receipt.HELD_FOR) || receipt.heldMicros(Timestamps.now()) > 0);
        recoveredTables.add(table);
        held.ifPresent(receipt -> {
            archiver.markPending(dbms, receipt.batch().id());
            byTable.put(table, new StreamingBuffer(receipt, ReceivedBodies.unavailable()));
            try {
                rewriteReceipt(receipt);
            } catch (TarnException failure) {
                // Even a failed write hides the batch again, and the stored receipt needs no change.
            }
        });
    }

    private boolean isDue(StreamingBuffer buffer) {
        return BatchReceipts.isDue(
                buffer.currentReceipt(),
                context.thresholds().of(dbms, buffer.receipt().table()),
                buffer.ageMicros());
    }

    /**
     * Whether the database has all of a batch. If not, as after a drop, rewriting its receipt would claim missing rows.
     */
    private boolean isFullyStored(Receipt receipt) {
        return databases
                .receipt(dbms, receipt.batch())
                .filter(found -> found.lastRowId() == receipt.lastRowId())
                .isPresent();
    }

    private Write rewriteReceipt(Receipt receipt) {
        Write write = new Write(receipt.table(), Schema.EMPTY, Rows.of(List.of()), List.of(receipt), null);
        databases.write(dbms, List.of(write));
        return write;
    }
}
