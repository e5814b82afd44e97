package tarn.query.functions.percentile;

import java.util.stream.LongStream;
import tarn.api.function.StateMemory;

/**
 * Counts sort keys in bins. A bin holds the keys that agree but for their last {@link #shift()} bits, and knows the
 * least and greatest of them. The shift is the smallest at which the bins are few enough, so the histogram of some keys
 * is the same in whatever order and in whatever parts they are added.
 */
final class KeyHistogram {
    /** A slot holds a bin's count, its least key and its greatest. It is free if the count is 0. */
    private static final int SLOT = 3;

    private final StateMemory memory;
    private final int maxBins;
    private long[] slots = {};
    private int bins;
    private int shift;

    /** Receives bins. */
    interface BinReader {
        void accept(long low, long high, long count);
    }

    KeyHistogram(int maxBins, StateMemory memory) {
        this.maxBins = maxBins;
        this.memory = memory;
        rebuild(4, 0);
    }

    /** 32 well-mixed bits. */
    private static long hash(long key) {
        return ((key ^ (key >>> 32)) * 0x9E3779B97F4A7C15L) >>> 32;
    }

    int shift() {
        return shift;
    }

    long count() {
        long count = 0;
        for (int slot = 0; slot < slots.length; slot += SLOT) {
            count += slots[slot];
        }
        return count;
    }

    /** Adds a bin of a histogram whose shift is no greater. */
    void add(long low, long high, long count) {
        if (put(low, high, count)) {
            while (bins > maxBins) {
                coarsenTo(shift + 1);
            }
            if (2 * SLOT * bins > slots.length) {
                rebuild(2 * slots.length / SLOT, shift);
            }
        }
    }

    void coarsenTo(int leastShift) {
        if (leastShift > shift) {
            rebuild(slots.length / SLOT, leastShift);
        }
    }

    void forEach(BinReader reader) {
        forEach(slots, reader);
    }

    /** The keys of two ranks, counted from 0. Within a bin of floats, values are taken to be evenly spread. */
    long[] keysAt(long lowRank, long highRank) {
        long[] ranks = {lowRank, highRank};
        long[] keys = new long[2];
        long before = 0;
        int next = 0;
        for (long low : sortedLows()) {
            int slot = find(low);
            for (; next < 2 && ranks[next] < before + slots[slot]; next++) {
                double share = (double) (ranks[next] - before) / (double) Math.max(1, slots[slot] - 1);
                keys[next] = share == 1 ? slots[slot + 2] : low + (long) (share * (double) (slots[slot + 2] - low));
            }
            before += slots[slot];
        }
        return keys;
    }

    /** The keys of some ranks among its own and some sorted others. Each bin must hold one key. */
    long[] keysAmong(long[] others, long... ranks) {
        long[] keys = sortedLows();
        return LongStream.of(ranks).map(rank -> keyAmong(keys, others, rank)).toArray();
    }

    private long keyAmong(long[] keys, long[] others, long rank) {
        long ownBefore = 0;
        int othersBefore = 0;
        for (long key : keys) {
            while (othersBefore < others.length && others[othersBefore] < key) {
                othersBefore++;
            }
            if (rank < ownBefore + othersBefore) {
                break;
            }
            ownBefore += slots[find(key)];
            if (rank < ownBefore + othersBefore) {
                return key;
            }
        }
        return others[(int) (rank - ownBefore)];
    }

    private long[] sortedLows() {
        LongStream.Builder lows = LongStream.builder();
        forEach((low, high, count) -> lows.add(low));
        return lows.build().sorted().toArray();
    }

    /** Returns whether the bin is new. */
    private boolean put(long low, long high, long count) {
        long[] table = slots;
        int slot = find(low);
        boolean isNew = table[slot] == 0;
        table[slot] += count;
        if (isNew || low < table[slot + 1]) {
            table[slot + 1] = low;
        }
        if (isNew || high > table[slot + 2]) {
            table[slot + 2] = high;
        }
        bins += isNew ? 1 : 0;
        return isNew;
    }

    private int find(long key) {
        long[] table = slots;
        long bin = key >> shift;
        int slot = SLOT * (int) ((hash(bin) * (table.length / SLOT)) >>> 32);
        while (table[slot] != 0 && table[slot + 1] >> shift != bin) {
            slot = slot + SLOT == table.length ? 0 : slot + SLOT;
        }
        return slot;
    }

    private void rebuild(int capacity, int newShift) {
        long[] old = slots;
        memory.grow((long) Long.BYTES * SLOT * capacity);
        slots = new long[SLOT * capacity];
        shift = newShift;
        bins = 0;
        forEach(old, this::put);
        memory.shrink((long) Long.BYTES * old.length);
    }

    private static void forEach(long[] table, BinReader reader) {
        for (int slot = 0; slot < table.length; slot += SLOT) {
            if (table[slot] != 0) {
                reader.accept(table[slot + 1], table[slot + 2], table[slot]);
            }
        }
    }
}
