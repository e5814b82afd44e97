package tarn.columns.compute;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** The index of any type but text. */
final class NumberIndex implements ValueIndex {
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
        for (int row = from; row < to; row++) {
            ids[row] = vector.isNull(row) ? keys.nullId() : keys.id(Vectors.key(vector, row));
        }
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
