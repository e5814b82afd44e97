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
public final class Budget {
    private static final int SMALLEST_SHARE = 128 << 10;
    private static final int LARGEST_SHARE = 16 << 20;
    private static final int SHARE_PER_BODY_BYTE = 8;
    private static final int SPARE_CHUNKS = 48;

    private final Semaphore bodies;
    private final Semaphore rows;
    private final Semaphore longValues = new Semaphore(1, true);
    /** A body outlives several young collections, each of which would copy it if its arrays were new. */
    private final BlockingDeque<byte[]> spareChunks = new LinkedBlockingDeque<>(SPARE_CHUNKS);

    private final int largestShare;
    private final Duration patience;

    /** Gives a third of the bytes to bodies, and the rest to their rows. */
    public Budget(long bytes, Duration patience) {
        int third = (int) Math.max(SMALLEST_SHARE, Math.min(bytes, Integer.MAX_VALUE) / 3);
        this.bodies = new Semaphore(third);
        this.rows = new Semaphore(2 * third, true);
        this.largestShare = Math.max(SMALLEST_SHARE, Math.min(LARGEST_SHARE, third / 2));
        this.patience = patience;
    }

    /** An array for a body's bytes, which may hold an earlier one's; null if bodies have taken their third. */
    byte @Nullable [] tryHoldBody(int bytes) {
        if (!bodies.tryAcquire(bytes)) {
            return null;
        }
        byte[] spare = bytes == Spool.LARGEST_CHUNK ? spareChunks.pollFirst() : null;
        return spare == null ? new byte[bytes] : spare;
    }

    void releaseBody(byte[] chunk) {
        if (chunk.length == Spool.LARGEST_CHUNK) {
            spareChunks.offerFirst(chunk);
        }
        bodies.release(chunk.length);
    }

    /** Waits briefly for room to read a body of this size as rows. */
    public Share forRows(long bodyBytes) {
        return take(rows, shareFor(bodyBytes));
    }

    /** The same room if it is free and no request waits for any; otherwise null. */
    public @Nullable Share spareForRows(long bodyBytes) {
        int amount = shareFor(bodyBytes);
        return !rows.hasQueuedThreads() && rows.tryAcquire(amount) ? new Share(rows, amount) : null;
    }

    private int shareFor(long bodyBytes) {
        return (int) Math.min(largestShare, Math.max(SMALLEST_SHARE, SHARE_PER_BODY_BYTE * bodyBytes));
    }

    /** Waits briefly for the turn to read values of megabytes, which cannot spill and take several times their size. */
    public Share forLongValues() {
        return take(longValues, 1);
    }

    private Share take(Semaphore pool, int amount) {
        try {
            if (pool.tryAcquire(amount, patience.toNanos(), TimeUnit.NANOSECONDS)) {
                return new Share(pool, amount);
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY,
                "The node is busy: earlier requests fill its memory for incoming rows. Nothing was stored;"
                        + " send this one again shortly.");
    }

    /** A part of the budget, held until it is closed. */
    public record Share(Semaphore pool, int amount) implements AutoCloseable {
        @Override
        public void close() {
            pool.release(amount);
        }
    }
}
