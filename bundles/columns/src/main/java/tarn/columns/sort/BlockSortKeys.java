package tarn.columns.sort;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorOps;

/**
 * A block with precomputed sort keys, so that its rows compare quickly with the rows of any block that has the same
 * sort order.
 */
final class BlockSortKeys {
    private static final int MAX_PREFIX_CHARACTER = 0xFF;

    private final Block block;
    private final SortKeyColumn[] keys;

    BlockSortKeys(Block block, List<Sort> order) {
        this.block = block;
        keys = new SortKeyColumn[order.size()];
        Arrays.setAll(keys, i -> prepareKey(order.get(i)));
    }

    private SortKeyColumn prepareKey(Sort sort) {
        Vector vector = block.vectors().get(sort.column());
        if (vector instanceof Vector.Longs longs) {
            return new SortKeyColumn(sort, vector, longs.values());
        }
        if (vector instanceof Vector.Texts texts) {
            return new SortKeyColumn(sort, vector, prefixes(texts, block.rows()));
        }
        long[] numbers = new long[block.rows()];
        Arrays.setAll(numbers, row -> VectorOps.sortKey(vector, row));
        return new SortKeyColumn(sort, vector, numbers);
    }

    /** Two longs for each row, which lie together in memory. Where two rows differ in them, they give the order. */
    private static long[] prefixes(Vector.Texts texts, int rows) {
        long[] prefixes = new long[2 * rows];
        int[] firstRowPlusOne = new int[texts.dictionary().length <= rows ? texts.dictionary().length : 0];
        for (int row = 0; row < rows; row++) {
            int code = texts.codes()[row];
            if (texts.isNull(row)) {
                continue;
            }
            if (code < firstRowPlusOne.length && firstRowPlusOne[code] > 0) {
                System.arraycopy(prefixes, 2 * (firstRowPlusOne[code] - 1), prefixes, 2 * row, 2);
                continue;
            }
            writePrefix(texts.dictionary()[code], prefixes, 2 * row);
            if (code < firstRowPlusOne.length) {
                firstRowPlusOne[code] = row + 1;
            }
        }
        return prefixes;
    }

    /**
     * A number is a zero and then its sort key. A word is a one in the first byte, and then a byte for each character.
     * All characters that need more share the greatest byte, and end the prefix.
     */
    private static void writePrefix(String text, long[] prefixes, int at) {
        double number = ScalarValues.parseDouble(text);
        if (!Double.isNaN(number)) {
            prefixes[at + 1] = ScalarValues.equalityKey(number) ^ Long.MIN_VALUE;
            return;
        }
        int character = 0;
        for (int i = 0; i < Math.min(text.length() + 1, 2 * Long.BYTES) && character < MAX_PREFIX_CHARACTER; i++) {
            character = i == 0 ? 1 : Math.min(text.charAt(i - 1), MAX_PREFIX_CHARACTER);
            prefixes[at + i / Long.BYTES] |= (long) character << (Byte.SIZE * (Long.BYTES - 1 - i % Long.BYTES));
        }
    }

    Block block() {
        return block;
    }

    int compare(int row, BlockSortKeys other, int otherRow) {
        for (int i = 0; i < keys.length; i++) {
            int order = keys[i].compare(row, other.keys[i], otherRow);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    boolean isSorted() {
        for (int row = 1; row < block.rows(); row++) {
            if (compare(row - 1, this, row) > 0) {
                return false;
            }
        }
        return true;
    }

    /** Sorts row numbers. The sort is stable. */
    void sort(int[] rows, int count) {
        sort(Arrays.copyOf(rows, count), rows, 0, count);
    }

    /** A merge sort that needs one comparison per row if the rows are already sorted or reversed. */
    private void sort(int[] source, int[] target, int from, int to) {
        if (to - from < 2) {
            return;
        }
        int middle = (from + to) >>> 1;
        sort(target, source, from, middle);
        sort(target, source, middle, to);
        if (compare(source[middle - 1], this, source[middle]) <= 0) {
            System.arraycopy(source, from, target, from, to - from);
        } else if (to - from == 2 || compare(source[to - 1], this, source[from]) < 0) {
            System.arraycopy(source, middle, target, from, to - middle);
            System.arraycopy(source, from, target, from + to - middle, middle - from);
        } else {
            int left = from;
            int right = middle;
            for (int at = from; at < to; at++) {
                boolean takeLeft = right == to || (left < middle && compare(source[left], this, source[right]) <= 0);
                target[at] = takeLeft ? source[left++] : source[right++];
            }
        }
    }

    private static final class SortKeyColumn {
        private final int direction;
        private final int nullOrder;
        private final boolean text;
        private final Vector vector;
        private final long[] numbers;

        SortKeyColumn(Sort sort, Vector vector, long[] numbers) {
            direction = sort.descending() ? -1 : 1;
            nullOrder = sort.nullsFirst() ? -1 : 1;
            text = vector.type().text();
            this.vector = vector;
            this.numbers = numbers;
        }

        int compare(int row, SortKeyColumn other, int otherRow) {
            boolean isNull = vector.isNull(row);
            boolean otherIsNull = other.vector.isNull(otherRow);
            if (isNull || otherIsNull) {
                return isNull == otherIsNull ? 0 : isNull ? nullOrder : -nullOrder;
            }
            if (text) {
                return direction * compareText(row, other, otherRow);
            }
            return direction * Long.compare(numbers[row], other.numbers[otherRow]);
        }

        private int compareText(int row, SortKeyColumn other, int otherRow) {
            int order = Long.compareUnsigned(numbers[2 * row], other.numbers[2 * otherRow]);
            if (order == 0) {
                order = Long.compareUnsigned(numbers[2 * row + 1], other.numbers[2 * otherRow + 1]);
            }
            if (order != 0) {
                return order;
            }
            String left = VectorOps.text(vector, row);
            String right = VectorOps.text(other.vector, otherRow);
            return numbers[2 * row] == 0 ? TextOrder.compare(left, right) : TextOrder.compareCodePoints(left, right);
        }
    }
}
