package tarn.columns.sort;

import java.util.Arrays;
import java.util.Comparator;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.TextOrder;

/** Ranks the entries of a dictionary in {@link TextOrder}, so that rows can be sorted by integers. */
final class TextRanker {
    private static final int CHARACTERS_PER_KEY = 3;
    private static final int CHARACTER_BITS = 18;

    /** Texts that share a longer prefix are compared whole. */
    private static final int MAX_PREFIX_LENGTH = 96;

    private final String[] entries;
    private final RadixSorter sorter;

    private TextRanker(String[] entries) {
        this.entries = entries;
        sorter = new RadixSorter(entries.length);
    }

    static int[] ranksOf(String[] entries) {
        TextRanker ranker = new TextRanker(entries);
        ranker.sort();
        int[] ranks = new int[entries.length];
        for (int rank = 0; rank < ranks.length; rank++) {
            ranks[ranker.sorter.rows[rank]] = rank;
        }
        return ranks;
    }

    private void sort() {
        for (int i = 0; i < entries.length; i++) {
            double number = ScalarValues.parseDouble(entries[i]);
            sorter.keys[i] = Double.isNaN(number) ? Long.MAX_VALUE : ScalarValues.equalityKey(number);
        }
        sorter.sort(0, entries.length);
        for (int from = 0; from < entries.length; ) {
            int to = sorter.endOfTies(from, entries.length);
            if (sorter.keys[from] == Long.MAX_VALUE) {
                sortWords(from, to, 0);
            } else if (to - from > 1) {
                sortByComparing(from, to, TextOrder::compare);
            }
            from = to;
        }
    }

    /** Sorts words that are alike up to an offset. */
    private void sortWords(int from, int to, int offset) {
        if (offset >= MAX_PREFIX_LENGTH) {
            sortByComparing(from, to, TextOrder::compareCodePoints);
            return;
        }
        for (int i = from; i < to; i++) {
            sorter.keys[i] = keyAt(entries[sorter.rows[i]], offset);
        }
        sorter.sort(from, to);
        for (int start = from; start < to; ) {
            int end = sorter.endOfTies(start, to);
            if (end - start > 1) {
                sortWords(start, end, offset + CHARACTERS_PER_KEY);
            }
            start = end;
        }
    }

    /** The end of a text comes before every character, and surrogates come after all others. */
    private static long keyAt(String text, int offset) {
        long key = 0;
        for (int at = offset; at < offset + CHARACTERS_PER_KEY; at++) {
            key <<= CHARACTER_BITS;
            if (at < text.length()) {
                key |= text.charAt(at) + (Character.isSurrogate(text.charAt(at)) ? 1 << Character.SIZE : 1);
            }
        }
        return key;
    }

    private void sortByComparing(int from, int to, Comparator<String> order) {
        int[] sorted = Arrays.stream(sorter.rows, from, to)
                .boxed()
                .sorted(Comparator.comparing(code -> entries[code], order))
                .mapToInt(code -> code)
                .toArray();
        System.arraycopy(sorted, 0, sorter.rows, from, sorted.length);
    }
}
