package tarn.store.columnar.encode;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.columns.vector.ShortDecimals;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.metadata.ColumnSummary;

/**
 * A column that is about to be encoded.
 *
 * @param nonNullValues a block of only the non-null values, from which a sparse column is summarised
 */
record SourceColumn(String name, Vector vector, Block nonNullValues) {
    /** Returns null if the column is entirely null. */
    static @Nullable SourceColumn of(String name, Vector vector, int rows, int[] scratch) {
        boolean[] nulls = vector.nulls();
        int count = nulls == null ? rows : 0;
        for (int row = 0; nulls != null && row < rows; row++) {
            scratch[count] = row;
            count += nulls[row] ? 0 : 1;
        }
        if (count == 0) {
            return null;
        }
        Vector dense = nulls == null ? vector : VectorOps.take(vector, scratch, count);
        // Finding the decimal scale once saves testing every row again in each grouping set's sums.
        int scale = dense instanceof Vector.Doubles doubles ? scale(doubles, count) : ShortDecimals.NOT_SHORT;
        Block nonNullValues = new Block(count, List.of(name), List.of(withScale(dense, scale)));
        return new SourceColumn(
                name, count == rows ? nonNullValues.vectors().get(0) : withScale(vector, scale), nonNullValues);
    }

    List<Aggregate> summaryAggregates() {
        return ColumnSummary.aggregates(column(), vector);
    }

    Column column() {
        return new Column(name, vector.type());
    }

    private static int scale(Vector.Doubles doubles, int rows) {
        return doubles.scale() == ShortDecimals.NOT_SHORT
                ? ShortDecimals.scaleOf(doubles.values(), rows)
                : doubles.scale();
    }

    private static Vector withScale(Vector vector, int scale) {
        return vector instanceof Vector.Doubles doubles
                ? new Vector.Doubles(doubles.values(), doubles.nulls(), scale)
                : vector;
    }
}
