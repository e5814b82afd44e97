package tarn.columns.memory;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.function.StateMemory;

/**
 * Limits the heap that all of a node's queries together may use for grouping and sorting. The default is a third of the
 * maximum heap.
 */
public final class MemoryBudget {
    private static final AtomicLong USED = new AtomicLong();
    private static volatile long limit = Runtime.getRuntime().maxMemory() / 3;

    private MemoryBudget() {}

    public static long limit() {
        return limit;
    }

    public static void setLimit(long bytes) {
        limit = bytes;
    }

    public static long used() {
        return USED.get();
    }

    /** Returns an empty reservation. Grow it before allocating, and close it when the memory is released. */
    public static Reservation reserve() {
        return new Reservation();
    }

    /**
     * One thread's share of the budget. It is charged in whole steps, rounded down, so a small query is never refused
     * because of a large one.
     */
    public static final class Reservation implements StateMemory, AutoCloseable {
        private static final long STEP_BYTES = 256 << 10;

        private long bytes;
        private long chargedBytes;

        private Reservation() {}

        public long bytes() {
            return bytes;
        }

        /** Reserves more bytes, or fails with {@code OVER_MEMORY_BUDGET}. */
        @Override
        public void grow(long extraBytes) {
            long extra = (bytes + extraBytes) / STEP_BYTES * STEP_BYTES - chargedBytes;
            if (extra > 0 && USED.addAndGet(extra) > limit) {
                USED.addAndGet(-extra);
                throw new TarnException(
                        ErrorCode.OVER_MEMORY_BUDGET,
                        "The query needs more memory than this node's budget of " + (limit >> 20) + " MiB, which all"
                                + " running queries share. Narrow it with WHERE, group by fewer values, add a LIMIT to"
                                + " ORDER BY, or give the node a larger heap with -Xmx in JAVA_OPTS.");
            }
            chargedBytes += Math.max(extra, 0);
            bytes += extraBytes;
        }

        /** Reserves more bytes if the query may have them. If not, the caller spills. */
        public boolean tryGrow(long extraBytes) {
            if (USED.get() + extraBytes > limit / 2 && bytes + extraBytes > Math.min(STEP_BYTES, limit / 8)) {
                return false;
            }
            grow(extraBytes);
            return true;
        }

        @Override
        public void shrink(long releasedBytes) {
            bytes -= releasedBytes;
            long spare = chargedBytes - bytes / STEP_BYTES * STEP_BYTES;
            if (spare > 0) {
                USED.addAndGet(-spare);
                chargedBytes -= spare;
            }
        }

        @Override
        public void close() {
            shrink(bytes);
        }

        @Override
        public long[] resize(long[] old, int length) {
            accountForResize(old.length, length, Long.BYTES);
            return Arrays.copyOf(old, length);
        }

        @Override
        public double[] resize(double[] old, int length) {
            accountForResize(old.length, length, Double.BYTES);
            return Arrays.copyOf(old, length);
        }

        @Override
        public int[] resize(int[] old, int length) {
            accountForResize(old.length, length, Integer.BYTES);
            return Arrays.copyOf(old, length);
        }

        @Override
        public boolean[] resize(boolean[] old, int length) {
            accountForResize(old.length, length, 1);
            return Arrays.copyOf(old, length);
        }

        @Override
        public String[] resize(String[] old, int length) {
            accountForResize(old.length, length, Integer.BYTES);
            return Arrays.copyOf(old, length);
        }

        /** Both arrays are alive during the copy, so there must be room for both. */
        private void accountForResize(long oldLength, long newLength, int width) {
            grow(newLength * width);
            shrink(oldLength * width);
        }
    }
}
