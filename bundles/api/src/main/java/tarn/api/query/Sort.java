package tarn.api.query;

/**
 * One sort key: the position of a column in the blocks being sorted. Text sorts as {@link Op} compares it, and two
 * spellings of one number by code point.
 */
public record Sort(int column, boolean descending, boolean nullsFirst) {}
