package tarn.query.functions.percentile;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import tarn.api.function.StateMemory;

/**
 * How often each sort key occurs, in short sorted arrays. A cursor stays at the rank last asked for, so finding a
 * nearby one takes a few steps.
 */
final class SortedKeyCounts {
    private static final int LEAF_KEYS = 256;
    private static final long LEAF_BYTES = 2L * Long.BYTES * LEAF_KEYS + 64;

    private final StateMemory memory;
    private final List<KeyLeaf> leaves = new ArrayList<>();
    private long count;
    private int cursorLeaf;
    private int cursorSlot;

    /** The occurrences of all keys before the cursor. */
    private long before;

    /** Only a sole leaf is ever empty. */
    private static final class KeyLeaf {
        private final long[] keys = new long[LEAF_KEYS];
        private final long[] counts = new long[LEAF_KEYS];
        private int size;

        void copy(int from, KeyLeaf target, int to, int length) {
            System.arraycopy(keys, from, target.keys, to, length);
            System.arraycopy(counts, from, target.counts, to, length);
        }
    }

    SortedKeyCounts(StateMemory memory) {
        this.memory = memory;
        leaves.add(newLeaf());
    }

    long count() {
        return count;
    }

    void add(long key) {
        int number = leafOf(key);
        KeyLeaf leaf = leaves.get(number);
        int slot = Arrays.binarySearch(leaf.keys, 0, leaf.size, key);
        boolean isNew = slot < 0;
        slot = isNew ? -slot - 1 : slot;
        if (isNew) {
            leaf.copy(slot, leaf, slot + 1, leaf.size++ - slot);
            leaf.keys[slot] = key;
            leaf.counts[slot] = 0;
        }
        leaf.counts[slot]++;
        count++;
        if (isBeforeCursor(number, slot)) {
            before++;
            cursorSlot += isNew && number == cursorLeaf ? 1 : 0;
        }
        if (leaf.size == LEAF_KEYS) {
            split(number);
        }
    }

    void remove(long key) {
        int number = leafOf(key);
        KeyLeaf leaf = leaves.get(number);
        int slot = Arrays.binarySearch(leaf.keys, 0, leaf.size, key);
        boolean isLast = --leaf.counts[slot] == 0;
        count--;
        if (isBeforeCursor(number, slot)) {
            before--;
            cursorSlot -= isLast && number == cursorLeaf ? 1 : 0;
        }
        if (isLast) {
            leaf.copy(slot + 1, leaf, slot, --leaf.size - slot);
        }
        if (leaf.size == 0 && leaves.size() > 1) {
            leaves.remove(number);
            memory.shrink(LEAF_BYTES);
            if (cursorLeaf > number) {
                cursorLeaf--;
            } else if (cursorLeaf == leaves.size()) {
                cursorSlot = leaves.get(--cursorLeaf).size;
            }
        }
    }

    /** The key of a rank, counted from 0. */
    long keyAt(long rank) {
        KeyLeaf leaf = leaves.get(cursorLeaf);
        while (before > rank) {
            if (cursorSlot == 0) {
                leaf = leaves.get(--cursorLeaf);
                cursorSlot = leaf.size;
            }
            before -= leaf.counts[--cursorSlot];
        }
        while (true) {
            if (cursorSlot == leaf.size) {
                leaf = leaves.get(++cursorLeaf);
                cursorSlot = 0;
            }
            if (before + leaf.counts[cursorSlot] > rank) {
                return leaf.keys[cursorSlot];
            }
            before += leaf.counts[cursorSlot++];
        }
    }

    private boolean isBeforeCursor(int leaf, int slot) {
        return leaf < cursorLeaf || (leaf == cursorLeaf && slot < cursorSlot);
    }

    private int leafOf(long key) {
        int low = 0;
        int high = leaves.size() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (leaves.get(middle).keys[0] <= key) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private void split(int number) {
        KeyLeaf full = leaves.get(number);
        KeyLeaf upper = newLeaf();
        full.size = LEAF_KEYS / 2;
        upper.size = LEAF_KEYS / 2;
        full.copy(full.size, upper, 0, upper.size);
        leaves.add(number + 1, upper);
        if (cursorLeaf > number) {
            cursorLeaf++;
        } else if (cursorLeaf == number && cursorSlot >= full.size) {
            cursorLeaf++;
            cursorSlot -= full.size;
        }
    }

    private KeyLeaf newLeaf() {
        memory.grow(LEAF_BYTES);
        return new KeyLeaf();
    }
}
