package tarn.columns.compute;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** Numbers the distinct values of a column from 0, null among them. */
interface ValueIndex {
    static ValueIndex of(ColumnType type, MemoryBudget.Reservation memory) {
        return type.text() ? new TextIndex(type, memory) : new NumberIndex(type, memory);
    }

    int size();

    /** Writes each row's id to the same place in {@code ids}. */
    void identify(Vector vector, int from, int to, int[] ids);

    /** The values that have the first {@code count} of some ids. */
    Vector values(int[] ids, int count);
}
