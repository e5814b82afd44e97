package tarn.store.rows.sql;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

/** Collects the rows of a SQL result into blocks, and pushes each block when it is full. */
public final class ResultBlockCollector {
    private static final int MAX_BLOCK_CHARACTERS = 1 << 20;

    private final Schema schema;
    private final List<String> names;
    private final BlockSink sink;
    private final VectorBuilder[] columns;
    private int rows;
    private long characters;
    private boolean pushed;

    public ResultBlockCollector(Schema schema, BlockSink sink) {
        this.schema = schema;
        this.sink = sink;
        names = schema.columns().stream().map(Column::name).toList();
        columns = new VectorBuilder[names.size()];
        startBlock();
    }

    public VectorBuilder column(int index) {
        return columns[index];
    }

    public void addText(int index, String stored) {
        characters += stored.length();
        columns[index].addText(NulEscaping.decode(stored));
    }

    /** NaN and infinity, which another program may have stored, read as null. */
    public void addFloat(int index, double value) {
        if (Double.isFinite(value)) {
            columns[index].addDouble(value);
        } else {
            columns[index].addNull();
        }
    }

    /** Returns whether more rows are wanted. */
    public boolean endRow() {
        return (++rows < BlockOps.maxRowsFor(columns.length) && characters < MAX_BLOCK_CHARACTERS) || flush();
    }

    public boolean flush() {
        if (rows == 0) {
            return true;
        }
        Block block = new Block(
                rows, names, Arrays.stream(columns).map(VectorBuilder::build).toList());
        startBlock();
        pushed = true;
        return sink.accept(block);
    }

    public boolean hasPushed() {
        return pushed;
    }

    private void startBlock() {
        int expected = Math.max(rows, 16);
        Arrays.setAll(columns, i -> new VectorBuilder(schema.columns().get(i).type(), expected));
        rows = 0;
        characters = 0;
    }
}
