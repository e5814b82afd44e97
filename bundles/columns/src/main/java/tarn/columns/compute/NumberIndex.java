package tarn.columns.compute;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** The index of any type but text. */
final class NumberIndex implements ValueIndex {
    /** States, flags and codes are mostly below this, and skip the hash table. */
    private static final int SMALL = 256;

    private final int[] smallIdPlusOne = new int[SMALL];
    private final ColumnType type;
    private final LongIndex keys;

    NumberIndex(ColumnType type, MemoryBudget.Reservation memory) {
        this.type = type;
        keys = new LongIndex(memory);
    }

    @Override
    public int size() {
        return keys.size();
    }

    int id(long value) {
        return keys.id(value);
    }

    @Override
    public void identify(Vector vector, int from, int to, int[] ids) {
        long[] whole = vector instanceof Vector.Longs longs && vector.nulls() == null ? longs.values() : null;
        int row = from;
        while (row < to) {
            if (vector.isNull(row)) {
                ids[row++] = keys.nullId();
                continue;
            }
            long key = Vectors.key(vector, row);
            ids[row++] = keys.id(key);
            if (whole != null && (key & -SMALL) == 0) {
                smallIdPlusOne[(int) key] = ids[row - 1] + 1;
                row = identifySmall(whole, ids, row, to);
            } else if (whole != null) {
                for (; row < to && whole[row] == key; row++) {
                    ids[row] = ids[row - 1];
                }
            }
        }
    }

    /** Stops at the first value that is not both small and known. */
    private int identifySmall(long[] values, int[] ids, int from, int to) {
        int[] known = smallIdPlusOne;
        for (int row = from; row < to; row++) {
            int id = known[(int) values[row] & (SMALL - 1)] - 1;
            if (id < 0 || (values[row] & -SMALL) != 0) {
                return row;
            }
            ids[row] = id;
        }
        return to;
    }

    @Override
    public Vector values(int[] ids, int count) {
        VectorBuilder values = new VectorBuilder(type, count);
        for (int i = 0; i < count; i++) {
            if (keys.isNull(ids[i])) {
                values.addNull();
            } else {
                values.addKey(keys.key(ids[i]));
            }
        }
        return values.build();
    }
}
