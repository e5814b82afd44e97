package tarn.columns.sort;

/** A stable sort of row numbers by long keys. It is quick on ranges that are sorted, reversed, or a few sorted runs. */
final class RadixSorter {
    private static final int MAX_INSERTION_ROWS = 24;
    private static final int MAX_MERGED_RUNS = 4;
    private static final int MAX_DIGIT_BITS = 15;

    /** The key of the row at the same index of {@link #rows}. The caller fills the range that it wants sorted. */
    final long[] keys;

    final int[] rows;
    private long[] spareKeys = {};
    private int[] spareRows = {};

    /** The rows begin in ascending order. */
    RadixSorter(int count) {
        keys = new long[count];
        rows = new int[count];
        for (int row = 0; row < count; row++) {
            rows[row] = row;
        }
    }

    /** The end of the keys that equal the one at {@code from}. */
    int endOfTies(int from, int to) {
        int end = from + 1;
        while (end < to && keys[end] == keys[from]) {
            end++;
        }
        return end;
    }

    void sort(int from, int to) {
        if (to - from <= MAX_INSERTION_ROWS) {
            insertionSort(from, to);
            return;
        }
        int runs = 1;
        for (int i = from + 1; i < to && runs <= MAX_MERGED_RUNS; i++) {
            runs += keys[i] < keys[i - 1] ? 1 : 0;
        }
        if (runs > MAX_MERGED_RUNS && isDescending(from, to)) {
            reverseKeepingTies(from, to);
            return;
        }
        if (runs > 1 && spareKeys.length < to - from) {
            spareKeys = new long[Math.min(keys.length, Math.max(to - from, 2 * spareKeys.length))];
            spareRows = new int[spareKeys.length];
        }
        if (runs > MAX_MERGED_RUNS) {
            distribute(from, to);
        } else if (runs > 1) {
            for (int middle = endOfRun(from, to); middle < to; ) {
                int end = endOfRun(middle, to);
                merge(from, middle, end);
                middle = end;
            }
        }
    }

    /** Splits a range by the highest bits in which its keys differ, and sorts each part. */
    private void distribute(int from, int to) {
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int i = from; i < to; i++) {
            min = Math.min(min, keys[i]);
            max = Math.max(max, keys[i]);
        }
        int digitBits = Math.min(MAX_DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(max - min) - digitBits);
        int[] ends = new int[(int) ((max - min) >>> shift) + 2];
        for (int i = from; i < to; i++) {
            ends[(int) ((keys[i] - min) >>> shift) + 1]++;
        }
        for (int digit = 1; digit < ends.length; digit++) {
            ends[digit] += ends[digit - 1];
        }
        scatter(from, to, min, shift, ends);
        for (int digit = 0, start = 0; shift > 0 && digit < ends.length - 1; start = ends[digit++]) {
            if (ends[digit] - start > MAX_INSERTION_ROWS) {
                sort(from + start, from + ends[digit]);
            }
        }
        if (shift > 0) {
            // One pass finishes all the small parts, since no key leaves its part.
            insertionSort(from, to);
        }
    }

    private void scatter(int from, int to, long min, int shift, int[] next) {
        long[] targetKeys = spareKeys;
        int[] targetRows = spareRows;
        for (int i = from; i < to; i++) {
            int at = next[(int) ((keys[i] - min) >>> shift)]++;
            targetKeys[at] = keys[i];
            targetRows[at] = rows[i];
        }
        System.arraycopy(targetKeys, 0, keys, from, to - from);
        System.arraycopy(targetRows, 0, rows, from, to - from);
    }

    private boolean isDescending(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            if (keys[i] > keys[i - 1]) {
                return false;
            }
        }
        return true;
    }

    private void reverseKeepingTies(int from, int to) {
        reverse(from, to);
        for (int start = from; start < to; ) {
            int end = endOfTies(start, to);
            reverse(start, end);
            start = end;
        }
    }

    private void reverse(int from, int to) {
        for (int low = from, high = to - 1; low < high; low++, high--) {
            long key = keys[low];
            int row = rows[low];
            keys[low] = keys[high];
            rows[low] = rows[high];
            keys[high] = key;
            rows[high] = row;
        }
    }

    private int endOfRun(int from, int to) {
        int end = from + 1;
        while (end < to && keys[end] >= keys[end - 1]) {
            end++;
        }
        return end;
    }

    private void merge(int from, int middle, int to) {
        int leftCount = middle - from;
        System.arraycopy(keys, from, spareKeys, 0, leftCount);
        System.arraycopy(rows, from, spareRows, 0, leftCount);
        for (int at = from, left = 0, right = middle; left < leftCount; at++) {
            if (right < to && keys[right] < spareKeys[left]) {
                keys[at] = keys[right];
                rows[at] = rows[right++];
            } else {
                keys[at] = spareKeys[left];
                rows[at] = spareRows[left++];
            }
        }
    }

    private void insertionSort(int from, int to) {
        for (int i = from + 1; i < to; i++) {
            long key = keys[i];
            if (keys[i - 1] <= key) {
                continue;
            }
            int row = rows[i];
            int at = i;
            for (; at > from && keys[at - 1] > key; at--) {
                keys[at] = keys[at - 1];
                rows[at] = rows[at - 1];
            }
            keys[at] = key;
            rows[at] = row;
        }
    }
}
