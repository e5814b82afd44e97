package tarn.columns.compute;

import tarn.api.data.Vector;

/** A column in the form that filters it fastest, which depends on its values. */
public interface ColumnIndex extends Ordinals {
    static ColumnIndex of(Vector vector, int rows) {
        if (vector instanceof Vector.Texts texts && Postings.suit(texts, rows)) {
            return new Postings(texts, rows);
        }
        Bands bands = Bands.of(vector, rows);
        return bands != null ? bands : new BitSlices(vector, rows);
    }

    /** The heap that this holds. */
    long bytes();
}
