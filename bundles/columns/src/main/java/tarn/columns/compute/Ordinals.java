package tarn.columns.compute;

/**
 * A column as a {@link SliceFilter} searches it. Each row stands as a number that orders as it does: its value, its
 * decimal units, its {@linkplain Values#key key}, or a text's code. Bitmaps have a bit for each row, though a {@link
 * ColumnIndex} also takes one for just its first rows.
 */
public interface Ordinals {
    /** The places of the decimals whose units the numbers are; {@link Decimals#NOT_SHORT} if they are not units. */
    int scale();

    /** Negative if no row has the text. */
    int code(String text);

    /** Sets the rows whose number lies from one bound to another. Null rows may come out either way. */
    void addBetween(long low, long high, long[] bitmap);

    /** As {@link #addBetween}, but rows outside a bitmap of very few may come out either way. */
    default void addBetweenAmong(long low, long high, long[] few, long[] bitmap) {
        addBetween(low, high, bitmap);
    }

    void dropNulls(long[] bitmap);
}
