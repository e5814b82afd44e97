package tarn.query.functions.percentile;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;

/** Finds the keys of given ranks without sorting them all. */
final class RankSelector {
    private static final int MIN_KEYS_TO_SAMPLE = 2_048;
    private static final int MAX_KEYS_TO_SORT = 24;

    private RankSelector() {}

    /** The keys of a rank, counted from 0, and of the same or the next one. It may reorder the keys. */
    static long[] keysAt(long[] keys, int count, int lowRank, int highRank) {
        if (count >= MIN_KEYS_TO_SAMPLE) {
            long[] found = searchNearSample(keys, count, lowRank, highRank);
            if (found.length > 0) {
                return found;
            }
        }
        select(keys, count, lowRank);
        long high = highRank == lowRank
                ? keys[lowRank]
                : Arrays.stream(keys, highRank, count).min().orElseThrow();
        return new long[] {keys[lowRank], high};
    }

    /**
     * Floyd and Rivest's method: a sample gives two bounds that almost surely enclose the ranks, and one pass collects
     * the few keys between them. Returns no keys if the bounds miss, or enclose too many.
     */
    private static long[] searchNearSample(long[] keys, int count, int lowRank, int highRank) {
        int size = (int) (4 * Math.sqrt(count));
        long[] sample = new SplittableRandom(count)
                .ints(size, 0, count)
                .mapToLong(i -> keys[i])
                .sorted()
                .toArray();
        int middle = (int) ((long) lowRank * size / count);
        int margin = (int) (1.5 * Math.sqrt(size));
        long least = middle - margin < 0 ? Long.MIN_VALUE : sample[middle - margin];
        long greatest = middle + margin >= size ? Long.MAX_VALUE : sample[middle + margin];
        long[] between = new long[(int) (4L * margin * count / size)];
        // Comparing offsets as unsigned tests both bounds with one branch, which is seldom taken.
        long width = greatest - least + Long.MIN_VALUE;
        int below = 0;
        int kept = 0;
        for (int i = 0; i < count; i++) {
            long key = keys[i];
            below += (int) (((key >> 1) - (least >> 1) - (~key & least & 1)) >>> 63);
            if (key - least + Long.MIN_VALUE <= width) {
                if (kept == between.length) {
                    return new long[0];
                }
                between[kept++] = key;
            }
        }
        return lowRank < below || highRank >= below + kept
                ? new long[0]
                : keysAt(between, kept, lowRank - below, highRank - below);
    }

    /** Hoare's selection: puts the key of a rank in its place, with no smaller key after it. */
    private static void select(long[] keys, int count, int rank) {
        int from = 0;
        int last = count - 1;
        while (last - from > MAX_KEYS_TO_SORT) {
            long pivot = keys[ThreadLocalRandom.current().nextInt(from, last + 1)];
            int left = from;
            int right = last;
            while (left <= right) {
                while (keys[left] < pivot) {
                    left++;
                }
                while (keys[right] > pivot) {
                    right--;
                }
                if (left <= right) {
                    long swapped = keys[left];
                    keys[left++] = keys[right];
                    keys[right--] = swapped;
                }
            }
            if (rank <= right) {
                last = right;
            } else if (rank >= left) {
                from = left;
            } else {
                return;
            }
        }
        Arrays.sort(keys, from, last + 1);
    }
}
