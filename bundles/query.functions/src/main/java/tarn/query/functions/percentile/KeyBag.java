package tarn.query.functions.percentile;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.function.StateMemory;

/**
 * One group's sort keys, with repeats. It starts as a list, and changes to a count of each key if they turn out to
 * repeat, as readings with few decimals do. The list's full pages never change, so they pass from one bag to another
 * uncopied.
 */
final class KeyBag {
    static final int PAGE_KEYS = 4_096;

    /** A counted key takes some ten times the memory of a listed one, and longer to add. */
    static final int MIN_REPEATS = 16;

    /** A list is tested for repeats when it has this many pages, and whenever it has doubled. */
    private static final int MIN_TRIAL_PAGES = 16;

    private static final long[] EMPTY = {};

    private final StateMemory memory;
    private final List<long[]> pages = new ArrayList<>(0);
    private long[] tail = EMPTY;
    private int tailLength;
    private @Nullable KeyHistogram histogram;

    KeyBag(StateMemory memory) {
        this.memory = memory;
    }

    void add(long key) {
        if (tailLength < tail.length) {
            tail[tailLength++] = key;
        } else if (histogram != null) {
            histogram.add(key, key, 1);
        } else {
            makeRoom();
            add(key);
        }
    }

    void add(long key, long times) {
        if (times == 1) {
            add(key);
            return;
        }
        if (histogram == null && !pages.isEmpty() && !repeatsOften()) {
            // To count the list's keys too would multiply its memory at once, with no chance to spill.
            histogram = new KeyHistogram(Integer.MAX_VALUE, memory);
        }
        counted().add(key, key, times);
    }

    /** Keeps an array of {@link #PAGE_KEYS} keys. */
    void addPage(long[] page) {
        if (histogram != null) {
            Arrays.stream(page).forEach(this::add);
            return;
        }
        memory.grow((long) Long.BYTES * PAGE_KEYS);
        pages.add(page);
        if (pages.size() >= MIN_TRIAL_PAGES && Integer.bitCount(pages.size()) == 1 && repeatsOften()) {
            counted();
        }
    }

    long count() {
        return (long) PAGE_KEYS * pages.size() + tailLength + (histogram == null ? 0 : histogram.count());
    }

    List<long[]> pages() {
        return pages;
    }

    /** The listed keys that are in no page. */
    LongBuffer tail() {
        return LongBuffer.wrap(tail, 0, tailLength);
    }

    void forEachCounted(KeyHistogram.BinReader reader) {
        if (histogram != null) {
            histogram.forEach(reader);
        }
    }

    /** The keys of a rank, counted from 0, and of the same or the next one. */
    long[] keysAt(long lowRank, long highRank) {
        if (pages.isEmpty()) {
            return histogram == null
                    ? RankSelector.selectInPlace(tail, tailLength, (int) lowRank, (int) highRank)
                    : histogram.keysAt(lowRank, highRank);
        }
        List<long[]> all = new ArrayList<>(pages);
        all.add(Arrays.copyOf(tail, tailLength));
        if (histogram == null) {
            return RankSelector.select(all, count(), lowRank, highRank);
        }
        LongBuffer listed = LongBuffer.allocate(PAGE_KEYS * pages.size() + tailLength);
        all.forEach(listed::put);
        Arrays.sort(listed.array());
        return histogram.keysAmong(listed.array(), lowRank, highRank);
    }

    private void makeRoom() {
        if (tailLength < PAGE_KEYS) {
            tail = memory.resize(tail, Math.max(4, 4 * tailLength));
            return;
        }
        long[] full = tail;
        tail = new long[PAGE_KEYS];
        tailLength = 0;
        addPage(full);
    }

    /** Estimates the distinct keys from how many occur once and twice in a sample, by Chao's formula. */
    private boolean repeatsOften() {
        long[] sample = RankSelector.sortedSample(pages, count() - tailLength);
        int distinct = 0;
        int[] byRepeats = new int[sample.length + 1];
        for (int from = 0, to = 1; to <= sample.length; to++) {
            if (to == sample.length || sample[to] != sample[from]) {
                distinct++;
                byRepeats[to - from]++;
                from = to;
            }
        }
        long unseen = byRepeats[1] * (byRepeats[1] - 1L) / (2L * (byRepeats[2] + 1));
        return (distinct + unseen) * MIN_REPEATS <= count();
    }

    private KeyHistogram counted() {
        if (histogram == null) {
            KeyHistogram counts = new KeyHistogram(Integer.MAX_VALUE, memory);
            Arrays.stream(tail, 0, tailLength).forEach(key -> counts.add(key, key, 1));
            pages.forEach(page -> Arrays.stream(page).forEach(key -> counts.add(key, key, 1)));
            memory.shrink(Long.BYTES * ((long) PAGE_KEYS * pages.size() + tail.length));
            pages.clear();
            tail = EMPTY;
            tailLength = 0;
            histogram = counts;
        }
        return histogram;
    }
}
