package tarn.columns.filter;

import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;

/**
 * A column as a {@link OrdinalFilter} searches it. Each row stands as a number that orders as it does: its value, its
 * decimal units, its {@linkplain ScalarValues#sortKey key}, or a text's code. Bitmaps have a bit for each row, though a {@link
 * ColumnIndex} also takes one for just its first rows.
 */
public interface OrdinalColumn {
    /** The places of the decimals whose units the numbers are; {@link ShortDecimals#NOT_SHORT} if they are not units. */
    int scale();

    /** Negative if no row has the text. */
    int codeOf(String text);

    /** Sets the rows whose number lies from one bound to another. Null rows may come out either way. */
    void setRowsInRange(long low, long high, long[] bitmap);

    /** As {@link #setRowsInRange}, but rows outside a bitmap of very few may come out either way. */
    default void setCandidatesInRange(long low, long high, long[] candidates, long[] bitmap) {
        setRowsInRange(low, high, bitmap);
    }

    void clearNullRows(long[] bitmap);
}
