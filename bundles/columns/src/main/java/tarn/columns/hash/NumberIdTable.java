package tarn.columns.hash;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Assigns ids to the values of any type but text. */
final class NumberIdTable implements ValueIdTable {
    /** Status values, flags and codes are mostly below this. Their ids are cached in an array. */
    private static final int SMALL_VALUE_LIMIT = 256;

    private final int[] smallIdPlusOne = new int[SMALL_VALUE_LIMIT];
    private final ColumnType type;
    private final LongIdTable keys;

    NumberIdTable(ColumnType type, MemoryBudget.Reservation memory) {
        this.type = type;
        keys = new LongIdTable(memory);
    }

    @Override
    public int size() {
        return keys.size();
    }

    int idOf(long value) {
        return keys.idOf(value);
    }

    @Override
    public void assignIds(Vector vector, int from, int to, int[] ids) {
        if (!keys.isLarge()) {
            assignRange(vector, from, to, ids);
            return;
        }
        long[] values = VectorOps.sortKeys(vector, to);
        for (int start = from; start < to; start += LongIdTable.BATCH) {
            int end = Math.min(to, start + LongIdTable.BATCH);
            if (values[start] != values[end - 1]) {
                keys.prefetch(values, start, end);
            }
            assignRange(vector, start, end, ids);
        }
    }

    private void assignRange(Vector vector, int from, int to, int[] ids) {
        long[] nonNullLongs = vector instanceof Vector.Longs longs && vector.nulls() == null ? longs.values() : null;
        int row = from;
        while (row < to) {
            if (vector.isNull(row)) {
                ids[row++] = keys.nullId();
                continue;
            }
            long key = VectorOps.sortKey(vector, row);
            ids[row++] = keys.idOf(key);
            if (nonNullLongs != null && (key & -SMALL_VALUE_LIMIT) == 0) {
                smallIdPlusOne[(int) key] = ids[row - 1] + 1;
                row = assignSmallIds(nonNullLongs, ids, row, to);
            } else if (nonNullLongs != null) {
                for (; row < to && nonNullLongs[row] == key; row++) {
                    ids[row] = ids[row - 1];
                }
            }
        }
    }

    /** Assigns ids from the array. Returns the first row whose value is not in it, or {@code to}. */
    private int assignSmallIds(long[] values, int[] ids, int from, int to) {
        int[] known = smallIdPlusOne;
        for (int row = from; row < to; row++) {
            int id = known[(int) values[row] & (SMALL_VALUE_LIMIT - 1)] - 1;
            if (id < 0 || (values[row] & -SMALL_VALUE_LIMIT) != 0) {
                return row;
            }
            ids[row] = id;
        }
        return to;
    }

    @Override
    public Vector valuesOf(int[] ids, int count) {
        VectorBuilder values = new VectorBuilder(type, count);
        for (int i = 0; i < count; i++) {
            if (keys.isNull(ids[i])) {
                values.addNull();
            } else {
                values.addSortKey(keys.key(ids[i]));
            }
        }
        return values.build();
    }
}
