package tarn.columns.hash;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Ids for a fixed set of longs. Values that lie close together are their own ids, less the least, and need no table.
 * An id may then belong to no value. Values that come in order are merged with others that do. The rest are hashed.
 */
final class LongLookup {
    /** Ids may be this many times as many as the values. */
    private static final int MAX_SPARSENESS = 6;

    private static final int MIN_DIRECT_IDS = 1_024;

    /** A merge that would pass more keys than this for each row is slower than hashing. */
    private static final int MAX_KEYS_PER_ROW = 16;

    private long least = Long.MAX_VALUE;
    private int size;

    /** The values by id, if they came in order and are not their own ids; otherwise empty. */
    private long[] sorted = {};

    /** Sorted values are hashed only once a search needs it. */
    private volatile @Nullable LongHashLookup hashed;

    /** Takes the values of the rows whose entry in {@code ids} is not negative, and writes their ids there. */
    LongLookup(long[] values, int[] ids) {
        long greatest = Long.MIN_VALUE;
        int runs = 0;
        long previous = 0;
        boolean inOrder = true;
        for (int row = 0; row < ids.length; row++) {
            if (ids[row] >= 0) {
                long value = values[row];
                least = Math.min(least, value);
                inOrder &= value >= greatest;
                greatest = Math.max(greatest, value);
                runs += runs == 0 || value != previous ? 1 : 0;
                previous = value;
            }
        }
        long span = greatest - least;
        if (runs > 0 && Long.compareUnsigned(span, Math.max(MIN_DIRECT_IDS, (long) MAX_SPARSENESS * runs)) < 0) {
            size = (int) span + 1;
            findDirectly(values, ids);
        } else if (inOrder) {
            sorted = numberRuns(values, ids, runs);
            size = runs;
        } else {
            LongHashLookup table = new LongHashLookup(values, ids, new long[runs], least, greatest);
            size = table.size();
            hashed = table;
        }
    }

    /** Gives each run of one value the next id, and returns the values by id. */
    private static long[] numberRuns(long[] values, int[] ids, int runs) {
        long[] keys = new long[runs];
        int id = -1;
        for (int row = 0; row < ids.length; row++) {
            if (ids[row] >= 0) {
                if (id < 0 || values[row] != keys[id]) {
                    keys[++id] = values[row];
                }
                ids[row] = id;
            }
        }
        return keys;
    }

    /** One more than the greatest id. */
    int size() {
        return size;
    }

    /** Replaces each entry of {@code ids} that is not negative with the id of its row's value, or -1 for none. */
    void find(long[] values, int[] ids) {
        if (sorted.length == 0 && hashed == null) {
            findDirectly(values, ids);
        } else if (sorted.length == 0 || !tryMerge(values, ids)) {
            Objects.requireNonNullElseGet(hashed, this::hashSorted).find(values, ids);
        }
    }

    private synchronized LongHashLookup hashSorted() {
        LongHashLookup table = hashed;
        if (table == null) {
            // It writes each value where it already is, so the array can be shared.
            table = new LongHashLookup(sorted, new int[size], sorted, least, sorted[size - 1]);
            hashed = table;
        }
        return table;
    }

    private void findDirectly(long[] values, int[] ids) {
        long first = least;
        long last = size - 1L;
        for (int row = 0; row < ids.length; row++) {
            long offset = values[row] - first;
            ids[row] = (int) (offset | ((offset | (last - offset) | ids[row]) >> 63));
        }
    }

    /** Returns false, and has then written nothing, if the values are not in order or lie far apart. */
    private boolean tryMerge(long[] values, int[] ids) {
        int rows = ids.length;
        for (int row = 1; row < rows; row++) {
            if (values[row] < values[row - 1]) {
                return false;
            }
        }
        long[] keys = sorted;
        long greatest = keys[size - 1];
        int end = rows;
        while (end > 0 && values[end - 1] > greatest) {
            end--;
        }
        int id = end == 0 ? 0 : firstAtLeast(values[0]);
        boolean differencesOverflow = end > 0 && greatest - values[0] < 0;
        if (differencesOverflow || (end > 0 && firstAtLeast(values[end - 1]) - id > (long) MAX_KEYS_PER_ROW * end)) {
            return false;
        }
        for (int row = 0; row < end; row++) {
            long value = values[row];
            // The first step has no branch, since it is often as likely as not.
            id += (int) ((keys[id] - value) >>> 63);
            while (keys[id] < value) {
                id++;
            }
            ids[row] = id | (int) ((value - keys[id]) >> 63) | (ids[row] >> 31);
        }
        Arrays.fill(ids, end, rows, -1);
        return true;
    }

    /** The id of the first value that is not below this one. */
    private int firstAtLeast(long value) {
        int found = Arrays.binarySearch(sorted, value);
        return found < 0 ? ~found : found;
    }
}
