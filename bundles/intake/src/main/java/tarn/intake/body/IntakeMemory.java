package tarn.intake.body;

import java.time.Duration;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * The heap budget that all ingest requests share. Receiving a body never waits for memory, because the bytes can spill
 * to disk; only parsing waits. A request therefore waits once, and two requests cannot deadlock.
 */
public final class IntakeMemory {
    private static final int MIN_RESERVATION_BYTES = 128 << 10;
    private static final int MAX_RESERVATION_BYTES = 16 << 20;
    private static final int ROW_BYTES_PER_BODY_BYTE = 8;
    private static final int MAX_POOLED_CHUNKS = 48;

    private final Semaphore bodyMemory;
    private final Semaphore rowMemory;
    private final Semaphore longValuePermit = new Semaphore(1, true);
    /** Chunks are pooled because a body survives several young collections, each of which would copy new arrays. */
    private final BlockingDeque<byte[]> chunkPool = new LinkedBlockingDeque<>(MAX_POOLED_CHUNKS);

    private final int maxReservationBytes;
    private final Duration timeout;

    /** Gives a third of the bytes to bodies, and the rest to parsed rows. */
    public IntakeMemory(long bytes, Duration timeout) {
        int third = (int) Math.max(MIN_RESERVATION_BYTES, Math.min(bytes, Integer.MAX_VALUE) / 3);
        this.bodyMemory = new Semaphore(third);
        this.rowMemory = new Semaphore(2 * third, true);
        this.maxReservationBytes = Math.max(MIN_RESERVATION_BYTES, Math.min(MAX_RESERVATION_BYTES, third / 2));
        this.timeout = timeout;
    }

    /** An array for a body's bytes, which is not cleared. Null if the bodies' third of the budget is used up. */
    byte @Nullable [] tryAllocateChunk(int bytes) {
        if (!bodyMemory.tryAcquire(bytes)) {
            return null;
        }
        byte[] pooled = bytes == BodyBuffer.MAX_CHUNK_BYTES ? chunkPool.pollFirst() : null;
        return pooled == null ? new byte[bytes] : pooled;
    }

    void releaseChunk(byte[] chunk) {
        if (chunk.length == BodyBuffer.MAX_CHUNK_BYTES) {
            chunkPool.offerFirst(chunk);
        }
        bodyMemory.release(chunk.length);
    }

    /** Reserves memory to parse a body of this size, waiting up to the timeout. */
    public RowReservation reserveForRows(long bodyBytes) {
        return acquire(rowMemory, reservationBytes(bodyBytes));
    }

    /**
     * Like {@link #reserveForRows}, but returns null at once if the memory is not free or another request is waiting.
     */
    public @Nullable RowReservation tryReserveForRows(long bodyBytes) {
        int amount = reservationBytes(bodyBytes);
        return !rowMemory.hasQueuedThreads() && rowMemory.tryAcquire(amount)
                ? new RowReservation(rowMemory, amount)
                : null;
    }

    private int reservationBytes(long bodyBytes) {
        return (int)
                Math.min(maxReservationBytes, Math.max(MIN_RESERVATION_BYTES, ROW_BYTES_PER_BODY_BYTE * bodyBytes));
    }

    /**
     * Acquires the one permit to parse values of several megabytes, waiting up to the timeout. Such values cannot
     * spill, and need several times their size.
     */
    public RowReservation acquireLongValuePermit() {
        return acquire(longValuePermit, 1);
    }

    private RowReservation acquire(Semaphore pool, int amount) {
        try {
            if (pool.tryAcquire(amount, timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                return new RowReservation(pool, amount);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY,
                "The node is busy: earlier requests fill its memory for incoming rows. Nothing was stored;"
                        + " send this one again shortly.");
    }

    /** A part of the budget, reserved until it is closed. */
    public record RowReservation(Semaphore pool, int amount) implements AutoCloseable {
        @Override
        public void close() {
            pool.release(amount);
        }
    }
}
