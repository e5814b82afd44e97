package tarn.columns.hash;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;

/** Numbers the distinct values of a column from 0, null among them. */
public interface ValueIdTable {
    static ValueIdTable of(ColumnType type, MemoryBudget.Reservation memory) {
        return type.text() ? new TextIdTable(type, memory) : new NumberIdTable(type, memory);
    }

    int size();

    /** Writes each row's id to the same place in {@code ids}. */
    void assignIds(Vector vector, int from, int to, int[] ids);

    /** The values that have the first {@code count} of some ids. */
    Vector valuesOf(int[] ids, int count);
}
