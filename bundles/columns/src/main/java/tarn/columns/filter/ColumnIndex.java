package tarn.columns.filter;

import tarn.api.data.Vector;

/** An in-memory index for filtering one column. {@link #of} picks the fastest kind for the column's values. */
public interface ColumnIndex extends OrdinalColumn {
    static ColumnIndex of(Vector vector, int rows) {
        if (vector instanceof Vector.Texts texts && InvertedTextIndex.isSuitableFor(texts, rows)) {
            return new InvertedTextIndex(texts, rows);
        }
        MinMaxIndex minMax = MinMaxIndex.of(vector, rows);
        return minMax != null ? minMax : new BitSlicedIndex(vector, rows);
    }

    long heapBytes();
}
