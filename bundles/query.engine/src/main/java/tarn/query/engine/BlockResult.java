package tarn.query.engine;

import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Plan;
import tarn.columns.compute.VectorBuilder;
import tarn.columns.compute.Vectors;
import tarn.columns.time.Timestamps;
import tarn.query.engine.cast.CastValues;
import tarn.query.engine.print.Page;

/** A result as named blocks. A column with casts takes the type of its values, which may widen from block to block. */
final class BlockResult implements ResultSink {
    private final BlockSink sink;
    private List<Plan.ResultColumn> columns = List.of();
    private final Map<Integer, ColumnType> castTypes = new HashMap<>();
    private boolean sent;

    BlockResult(BlockSink sink) {
        this.sink = sink;
    }

    @Override
    public void begin(List<Plan.ResultColumn> planned) {
        columns = planned;
        castTypes.clear();
    }

    @Override
    public boolean accept(Page page) {
        List<Vector> vectors = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            List<@Nullable Object> cast = page.cast().get(column);
            vectors.add(
                    cast == null
                            ? Vectors.slice(page.block().vectors().get(column), page.from(), page.to())
                            : vector(column, cast));
        }
        sent = true;
        return sink.accept(new Block(
                page.rows(), columns.stream().map(Plan.ResultColumn::name).toList(), vectors));
    }

    @Override
    public boolean sent() {
        return sent;
    }

    /** The columns, in types that hold every block so far. */
    Schema schema() {
        return new Schema(IntStream.range(0, columns.size())
                .mapToObj(i -> new Column(columns.get(i).name(), type(i)))
                .toList());
    }

    private ColumnType type(int column) {
        return castTypes.getOrDefault(column, columns.get(column).type());
    }

    private Vector vector(int column, List<@Nullable Object> values) {
        for (Object value : values) {
            if (value != null) {
                castTypes.merge(column, typeOf(value), ColumnType::widen);
            }
        }
        VectorBuilder vector = new VectorBuilder(type(column), values.size());
        for (Object value : values) {
            if (value != null && vector.type().text()) {
                vector.addText(CastValues.text(value));
            } else {
                vector.add(value instanceof ZonedDateTime time ? (Object) Timestamps.micros(time.toInstant()) : value);
            }
        }
        return vector.build();
    }

    private static ColumnType typeOf(Object value) {
        if (value instanceof Number) {
            return value instanceof Long ? ColumnType.INT : ColumnType.FLOAT;
        }
        if (value instanceof ZonedDateTime) {
            return ColumnType.TIMESTAMP;
        }
        return value instanceof Boolean ? ColumnType.BOOL : ColumnType.TEXT;
    }
}
