package tarn.columns.filter;

import tarn.api.data.Vector;
import tarn.columns.vector.RowBitmaps;

/** A column in the form that filters it fastest, which depends on its values. */
public interface ColumnIndex extends OrdinalColumn {
    static ColumnIndex of(Vector vector, int rows) {
        if (vector instanceof Vector.Texts texts && InvertedTextIndex.isSuitableFor(texts, rows)) {
            return new InvertedTextIndex(texts, rows);
        }
        MinMaxIndex minMax = MinMaxIndex.of(vector, rows);
        return minMax != null ? minMax : new RowBitmaps(vector, rows);
    }

    /** The heap that this holds. */
    long heapBytes();
}
