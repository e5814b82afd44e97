package tarn.api.query;

/** One sort key: the position of a column in the blocks being sorted. Numeric text sorts as numbers. */
public record Sort(int column, boolean descending, boolean nullsFirst) {}
