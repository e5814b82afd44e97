package tarn.columns.filter;

import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;

/**
 * A column as an {@link OrdinalFilter} searches it. Each row is represented by an ordinal, a long that sorts as the
 * row's value does: the integer itself, a decimal's units, or a float's {@linkplain ScalarValues#sortKey sort key}. A
 * text's ordinal is its dictionary code, which supports only equality.
 *
 * <p>Bitmaps have one bit per row. A {@link ColumnIndex} also accepts a shorter bitmap, which covers the first rows.
 */
public interface OrdinalColumn {
    /** The decimal scale if the ordinals are decimal units, and otherwise {@link ShortDecimals#NOT_SHORT}. */
    int scale();

    /** The dictionary code of a text, or a negative number if no row has it. */
    int codeOf(String text);

    /** Sets the bits of the rows whose ordinal is in {@code [low, high]}. The bits of null rows are unspecified. */
    void setRowsInRange(long low, long high, long[] bitmap);

    /** As {@link #setRowsInRange}, for a few candidate rows. The bits of other rows are unspecified. */
    default void setCandidatesInRange(long low, long high, long[] candidates, long[] bitmap) {
        setRowsInRange(low, high, bitmap);
    }

    void clearNullRows(long[] bitmap);
}
