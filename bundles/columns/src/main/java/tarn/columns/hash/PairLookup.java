package tarn.columns.hash;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Ids for a fixed set of pairs of ids. */
final class PairLookup {
    private final int secondCount;

    /** By the first id plus one, the only second id that comes with it. A pair's id is then its first. */
    private final int[] onlySeconds;

    /** Null if {@link #onlySeconds} will do, as it does when the first key is a time that no two rows share. */
    private final @Nullable LongLookup numbers;

    /** Replaces each first id with the id of its pair. A pair in which an id is -1 gets -1. */
    PairLookup(int[] first, int firstCount, int[] second, int secondCount) {
        this.secondCount = secondCount;
        int[] seconds = new int[firstCount + 1];
        Arrays.fill(seconds, -1);
        boolean unique = true;
        for (int row = 0; row < first.length; row++) {
            first[row] |= second[row] >> 31;
            if (unique && first[row] >= 0) {
                unique = seconds[first[row] + 1] < 0 || seconds[first[row] + 1] == second[row];
                seconds[first[row] + 1] = second[row];
            }
        }
        onlySeconds = unique ? seconds : new int[0];
        numbers = unique ? null : new LongLookup(number(first, second), first);
    }

    /** One more than the greatest id. */
    int size() {
        return numbers == null ? onlySeconds.length - 1 : numbers.size();
    }

    /** Replaces each first id with the id of its pair, or -1 for none. */
    void find(int[] first, int[] second) {
        if (numbers != null) {
            numbers.find(number(first, second), first);
            return;
        }
        for (int row = 0; row < first.length; row++) {
            int difference = onlySeconds[first[row] + 1] ^ second[row];
            first[row] |= (difference | -difference | second[row]) >> 31;
        }
    }

    /** Numbers each pair, and makes the first id -1 where the second is. */
    private long[] number(int[] first, int[] second) {
        long[] pairs = new long[first.length];
        for (int row = 0; row < first.length; row++) {
            pairs[row] = (long) first[row] * secondCount + second[row];
            first[row] |= second[row] >> 31;
        }
        return pairs;
    }
}
