package tarn.columns.function;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import tarn.api.data.ColumnType;
import tarn.api.function.Accumulator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

/** Collects an accumulator's extra partial rows, a cell at a time, and pushes them in blocks. */
public final class PartialStateWriter {
    private final List<ColumnType> types;
    private final Accumulator.PartialStateSink sink;
    private final VectorBuilder[] columns;
    private int[] groups = new int[16];
    private int rows;

    public PartialStateWriter(List<ColumnType> types, Accumulator.PartialStateSink sink) {
        this.types = types;
        this.sink = sink;
        columns = types.stream().map(VectorBuilder::new).toArray(VectorBuilder[]::new);
    }

    /** Add one value to each column, and then end the row. */
    public VectorBuilder column(int position) {
        return columns[position];
    }

    public void endRow(int group) {
        if (rows == groups.length) {
            groups = Arrays.copyOf(groups, 2 * rows);
        }
        groups[rows++] = group;
        if (rows == BlockOps.MAX_ROWS) {
            flush();
        }
    }

    /** Call it after the last row. */
    public void flush() {
        if (rows > 0) {
            sink.accept(
                    Arrays.copyOf(groups, rows),
                    Stream.of(columns).map(VectorBuilder::build).toList(),
                    rows);
            Arrays.setAll(columns, position -> new VectorBuilder(types.get(position), BlockOps.MAX_ROWS));
            rows = 0;
        }
    }
}
