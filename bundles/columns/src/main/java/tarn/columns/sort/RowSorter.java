package tarn.columns.sort;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/**
 * A stable sort of the rows of one block at a time: by the first key, then each group of ties by the next. It remembers
 * the ranks of the last dictionaries. Thread-safe.
 */
public final class RowSorter {
    /** The memory that sorting takes for each row, apart from the sorted copy. */
    public static final int WORK_BYTES_PER_ROW = 24;

    private final List<Sort> order;
    private final AtomicReferenceArray<@Nullable RankedDictionary> lastRanked;

    @SuppressWarnings("ArrayRecordComponent") // As in a vector, nobody writes to them.
    private record RankedDictionary(String[] entries, int[] ranks) {}

    public RowSorter(List<Sort> order) {
        this.order = order;
        lastRanked = new AtomicReferenceArray<>(order.size());
    }

    /** Returns the block itself if it is sorted already. */
    public Block sort(Block block) {
        int keyCount = countDecidingKeys(block);
        if (keyCount == 0) {
            return block;
        }
        int[] rows = new BlockSort(block, keyCount).run();
        for (int i = 0; i < rows.length; i++) {
            if (rows[i] != i) {
                return BlockOps.take(block, rows, rows.length);
            }
        }
        return block;
    }

    public int[] sortedRowNumbers(Block block) {
        return new BlockSort(block, countDecidingKeys(block)).run();
    }

    /** A stable sort may ignore a last key by which the rows are in order, as they often are by time. */
    private int countDecidingKeys(Block block) {
        int count = order.size();
        while (count > 0 && isInOrder(block, order.get(count - 1))) {
            count--;
        }
        return count;
    }

    private static boolean isInOrder(Block block, Sort key) {
        if (!(block.vectors().get(key.column()) instanceof Vector.Longs longs) || longs.nulls() != null) {
            return block.rows() < 2;
        }
        long[] values = longs.values();
        long flip = key.descending() ? -1 : 0;
        for (int row = 1; row < block.rows(); row++) {
            if ((values[row] ^ flip) < (values[row - 1] ^ flip)) {
                return false;
            }
        }
        return true;
    }

    /** The sort of one block. */
    private final class BlockSort {
        private final Vector[] vectors;

        /** For each text key, once it is needed, the rank of each dictionary entry. */
        private final int[] @Nullable [] ranks;

        private final RadixSorter sorter;

        BlockSort(Block block, int keyCount) {
            vectors = new Vector[keyCount];
            Arrays.setAll(vectors, key -> block.vectors().get(order.get(key).column()));
            ranks = new int[keyCount][];
            sorter = new RadixSorter(block.rows());
        }

        int[] run() {
            sort(0, 0, sorter.rows.length);
            return sorter.rows;
        }

        private void sort(int key, int from, int to) {
            if (key == vectors.length || to - from < 2) {
                return;
            }
            boolean[] nulls = vectors[key].nulls();
            if (nulls == null) {
                sortValues(key, from, to);
                return;
            }
            boolean nullsFirst = order.get(key).nullsFirst();
            for (int i = from; i < to; i++) {
                sorter.keys[i] = nulls[sorter.rows[i]] == nullsFirst ? 0 : 1;
            }
            sorter.sort(from, to);
            int middle = sorter.keys[from] == 0 ? sorter.endOfTies(from, to) : from;
            sort(key + 1, nullsFirst ? from : middle, nullsFirst ? middle : to);
            sortValues(key, nullsFirst ? middle : from, nullsFirst ? to : middle);
        }

        private void sortValues(int key, int from, int to) {
            if (to - from < 2) {
                return;
            }
            loadKeys(key, from, to);
            sorter.sort(from, to);
            for (int start = from; start < to && key + 1 < vectors.length; ) {
                int end = sorter.endOfTies(start, to);
                sort(key + 1, start, end);
                start = end;
            }
        }

        private void loadKeys(int key, int from, int to) {
            long flip = order.get(key).descending() ? -1 : 0;
            long[] keys = sorter.keys;
            int[] rows = sorter.rows;
            if (vectors[key] instanceof Vector.Longs longs) {
                long[] values = longs.values();
                for (int i = from; i < to; i++) {
                    keys[i] = values[rows[i]] ^ flip;
                }
            } else if (vectors[key] instanceof Vector.Doubles doubles) {
                double[] values = doubles.values();
                for (int i = from; i < to; i++) {
                    keys[i] = ScalarValues.equalityKey(values[rows[i]]) ^ flip;
                }
            } else {
                int[] rankOfCode = ranksOf(key);
                int[] codes = ((Vector.Texts) vectors[key]).codes();
                for (int i = from; i < to; i++) {
                    keys[i] = rankOfCode[codes[rows[i]]] ^ flip;
                }
            }
        }

        @SuppressWarnings("ReferenceEquality") // Blocks that share a dictionary share the array.
        private int[] ranksOf(int key) {
            int[] known = ranks[key];
            if (known != null) {
                return known;
            }
            Vector.Texts texts = (Vector.Texts) vectors[key];
            RankedDictionary ranked = lastRanked.get(key);
            if (ranked == null || ranked.entries != texts.dictionary()) {
                if (texts.dictionary().length > 2L * sorter.rows.length) {
                    texts = VectorOps.dropUnusedTexts(texts, sorter.rows.length);
                    vectors[key] = texts;
                }
                ranked = new RankedDictionary(texts.dictionary(), TextRanker.ranksOf(texts.dictionary()));
                if (ranked.entries.length <= BlockOps.MAX_ROWS) {
                    lastRanked.set(key, ranked);
                }
            }
            ranks[key] = ranked.ranks;
            return ranked.ranks;
        }
    }
}
