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
 * The heap that all requests share. Received bytes never wait for it, since they can go to disk; reading them as rows
 * does. So a request waits only once, and two cannot hold each other up.
 */
public final class IntakeMemory {
    private static final int MIN_RESERVATION_BYTES = 128 << 10;
    private static final int MAX_RESERVATION_BYTES = 16 << 20;
    private static final int ROW_BYTES_PER_BODY_BYTE = 8;
    private static final int MAX_POOLED_CHUNKS = 48;

    private final Semaphore bodyMemory;
    private final Semaphore rowMemory;
    private final Semaphore longValuePermit = new Semaphore(1, true);
    /** A body outlives several young collections, each of which would copy it if its arrays were new. */
    private final BlockingDeque<byte[]> chunkPool = new LinkedBlockingDeque<>(MAX_POOLED_CHUNKS);

    private final int maxReservationBytes;
    private final Duration timeout;

    /** Gives a third of the bytes to bodies, and the rest to their rows. */
    public IntakeMemory(long bytes, Duration timeout) {
        int third = (int) Math.max(MIN_RESERVATION_BYTES, Math.min(bytes, Integer.MAX_VALUE) / 3);
        this.bodyMemory = new Semaphore(third);
        this.rowMemory = new Semaphore(2 * third, true);
        this.maxReservationBytes = Math.max(MIN_RESERVATION_BYTES, Math.min(MAX_RESERVATION_BYTES, third / 2));
        this.timeout = timeout;
    }

    /** An array for a body's bytes, which may hold an earlier one's; null if bodies have taken their third. */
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

    /** Waits briefly for room to read a body of this size as rows. */
    public RowMemoryReservation reserveForRows(long bodyBytes) {
        return acquire(rowMemory, reservationBytes(bodyBytes));
    }

    /** The same room if it is free and no request waits for any; otherwise null. */
    public @Nullable RowMemoryReservation tryReserveForRows(long bodyBytes) {
        int amount = reservationBytes(bodyBytes);
        return !rowMemory.hasQueuedThreads() && rowMemory.tryAcquire(amount)
                ? new RowMemoryReservation(rowMemory, amount)
                : null;
    }

    private int reservationBytes(long bodyBytes) {
        return (int)
                Math.min(maxReservationBytes, Math.max(MIN_RESERVATION_BYTES, ROW_BYTES_PER_BODY_BYTE * bodyBytes));
    }

    /** Waits briefly for the turn to read values of megabytes, which cannot spill and take several times their size. */
    public RowMemoryReservation acquireLongValuePermit() {
        return acquire(longValuePermit, 1);
    }

    private RowMemoryReservation acquire(Semaphore pool, int amount) {
        try {
            if (pool.tryAcquire(amount, timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                return new RowMemoryReservation(pool, amount);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY,
                "The node is busy: earlier requests fill its memory for incoming rows. Nothing was stored;"
                        + " send this one again shortly.");
    }

    /** A part of the budget, held until it is closed. */
    public record RowMemoryReservation(Semaphore pool, int amount) implements AutoCloseable {
        @Override
        public void close() {
            pool.release(amount);
        }
    }
}
