package tarn.columns.compute;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Sort;

/** A block with its sort keys made ready, so that its rows compare quickly with those of any block in the same order. */
final class SortKeys {
    private final Block block;
    private final Key[] keys;

    SortKeys(Block block, List<Sort> order) {
        this.block = block;
        keys = new Key[order.size()];
        Arrays.setAll(keys, i -> key(order.get(i)));
    }

    private Key key(Sort sort) {
        Vector vector = block.vectors().get(sort.column());
        if (vector instanceof Vector.Longs longs) {
            return new Key(sort, vector, longs.values());
        }
        if (vector.type() == ColumnType.TEXT) {
            return new Key(sort, vector, null);
        }
        Vector floats = Vectors.convert(vector, block.rows(), ColumnType.FLOAT);
        long[] numbers = new long[block.rows()];
        Arrays.setAll(numbers, row -> floats.isNull(row) ? Long.MAX_VALUE : Vectors.key(floats, row));
        return new Key(sort, vector, numbers);
    }

    Block block() {
        return block;
    }

    int compare(int row, SortKeys other, int otherRow) {
        for (int i = 0; i < keys.length; i++) {
            int order = keys[i].compare(row, other.keys[i], otherRow);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    /** Sorts row numbers, keeping equal rows in their order. */
    void sort(int[] rows, int count) {
        sort(Arrays.copyOf(rows, count), rows, 0, count);
    }

    /** A merge sort, which takes one comparison a row where they are already in order or in reverse. */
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

    private static final class Key {
        private final int direction;
        private final int nullOrder;
        private final Vector vector;
        private final long @Nullable [] numbers;

        Key(Sort sort, Vector vector, long @Nullable [] numbers) {
            direction = sort.descending() ? -1 : 1;
            nullOrder = sort.nullsFirst() ? -1 : 1;
            this.vector = vector;
            this.numbers = numbers;
        }

        int compare(int row, Key other, int otherRow) {
            boolean missing = vector.isNull(row);
            boolean otherMissing = other.vector.isNull(otherRow);
            if (missing || otherMissing) {
                return missing == otherMissing ? 0 : missing ? nullOrder : -nullOrder;
            }
            if (numbers == null || other.numbers == null) {
                return direction * Values.compareText(Vectors.text(vector, row), Vectors.text(other.vector, otherRow));
            }
            int order = Long.compare(numbers[row], other.numbers[otherRow]);
            if (order == 0 && vector.type() == ColumnType.NUMERIC_TEXT) {
                order = Values.compareNumericText(Vectors.text(vector, row), Vectors.text(other.vector, otherRow));
            }
            return direction * order;
        }
    }
}
