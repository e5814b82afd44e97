package tarn.store.columnar.edit;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** New values for some of the cells of one column. Of two for the same cell, the later one counts. */
final class ColumnPatch {
    private final VectorBuilder values;
    private final int[] sources;
    private int count;

    /** The old values are null if the rows lack the column. The result has the given type. */
    ColumnPatch(@Nullable Vector old, int rows, ColumnType type) {
        values = new VectorBuilder(type, rows);
        if (old == null) {
            values.addNulls(rows);
        } else {
            values.addAll(old, 0, rows);
        }
        sources = IntStream.range(0, rows).toArray();
        count = rows;
    }

    void overwrite(int[] positions, Vector replacements) {
        values.addAll(replacements, 0, positions.length);
        for (int position : positions) {
            sources[position] = count++;
        }
    }

    Vector build() {
        return VectorOps.take(values.build(), sources, sources.length);
    }
}
