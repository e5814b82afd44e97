package tarn.columns.hash;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;

/** A hash table that assigns ids, counted from 0, to the distinct values of a column. Null counts as a value. */
public interface ValueIdTable {
    static ValueIdTable of(ColumnType type, MemoryBudget.Reservation memory) {
        return type.text() ? new TextIdTable(type, memory) : new NumberIdTable(type, memory);
    }

    int size();

    /** Writes the id of each row in {@code [from, to)} to {@code ids[row]}. */
    void assignIds(Vector vector, int from, int to, int[] ids);

    /** The values of the first {@code count} ids. */
    Vector valuesOf(int[] ids, int count);
}
