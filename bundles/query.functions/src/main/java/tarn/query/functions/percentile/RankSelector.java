package tarn.query.functions.percentile;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongPredicate;
import tarn.columns.expression.VectorComparisons;

/** Finds the keys of given ranks without sorting them all. */
final class RankSelector {
    private static final int MAX_KEYS_TO_SORT = 24;
    private static final int MIN_KEYS_TO_SAMPLE = 1_024;

    private RankSelector() {}

    /** The keys of a rank, counted from 0, and of the same or the next one. It reorders the keys. */
    static long[] selectInPlace(long[] keys, int count, int lowRank, int highRank) {
        partition(keys, count, lowRank);
        long high = keys[highRank];
        for (int i = highRank + 1; i < count && highRank > lowRank; i++) {
            high = Math.min(high, keys[i]);
        }
        return new long[] {keys[lowRank], high};
    }

    /**
     * The same for pages of one length but the last, which are left as they are. This is Floyd and Rivest's method: a
     * sample gives two bounds that almost surely enclose the ranks, and one pass collects the few keys between them.
     */
    static long[] select(List<long[]> pages, long count, long lowRank, long highRank) {
        long[] sample = sortedSample(pages, count);
        int middle = (int) (lowRank * sample.length / count);
        // With a margin as wide as the sample the bounds enclose every key, so the loop ends.
        for (int margin = (int) (1.5 * Math.sqrt(sample.length)); ; margin *= 2) {
            KeysBetween between = new KeysBetween(
                    middle - margin < 0 ? Long.MIN_VALUE : sample[middle - margin],
                    middle + margin >= sample.length ? Long.MAX_VALUE : sample[middle + margin]);
            pages.forEach(between::add);
            if (lowRank >= between.below && highRank < between.below + between.count) {
                long low = lowRank - between.below;
                long high = highRank - between.below;
                return between.count > MIN_KEYS_TO_SAMPLE && between.count < count / 2
                        ? select(List.of(Arrays.copyOf(between.keys, between.count)), between.count, low, high)
                        : selectInPlace(between.keys, between.count, (int) low, (int) high);
            }
            if (lowRank < highRank) {
                return new long[] {
                    select(pages, count, lowRank, lowRank)[0], select(pages, count, highRank, highRank)[0]
                };
            }
            long bound = lowRank < between.below ? between.least : between.greatest;
            if (count(pages, key -> key < bound) <= lowRank && lowRank < count(pages, key -> key <= bound)) {
                return new long[] {bound, bound};
            }
        }
    }

    private static long count(List<long[]> pages, LongPredicate test) {
        return pages.stream().flatMapToLong(Arrays::stream).filter(test).count();
    }

    /** Random keys from the first {@code count} of some pages. */
    static long[] sortedSample(List<long[]> pages, long count) {
        SplittableRandom random = new SplittableRandom(count);
        int pageKeys = pages.get(0).length;
        long[] sample = new long[(int) (2 * Math.sqrt((double) count))];
        Arrays.setAll(sample, i -> {
            long position = random.nextLong(count);
            return pages.get((int) (position / pageKeys))[(int) (position % pageKeys)];
        });
        Arrays.sort(sample);
        return sample;
    }

    /** Collects the keys strictly between two bounds, which may each occur very often, and counts the lower keys. */
    private static final class KeysBetween {
        private final long least;
        private final long greatest;
        private long[] keys = {};
        private int count;
        private long below;

        KeysBetween(long least, long greatest) {
            this.least = least;
            this.greatest = greatest;
        }

        /** It has no branch that depends on a key, since none could be predicted. */
        void add(long[] page) {
            if (keys.length - count < page.length) {
                keys = Arrays.copyOf(keys, 2 * count + page.length);
            }
            long[] kept = keys;
            int next = count;
            int less = 0;
            for (long key : page) {
                int above = VectorComparisons.isLess(least, key);
                kept[next] = key;
                next += above & VectorComparisons.isLess(key, greatest);
                less += 1 - above;
            }
            count = next;
            below += less;
        }
    }

    /** Hoare's selection: puts the key of a rank in its place, with no smaller key after it. */
    private static void partition(long[] keys, int count, int rank) {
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
