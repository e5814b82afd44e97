package tarn.query.engine.frozen;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.load.IngestRequest;
import tarn.api.load.RowBatch;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.HashAggregation;
import tarn.columns.expression.Expressions;
import tarn.columns.spill.BlockBuffer;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.kit.io.ContentHash;

/**
 * Collects the rows of one freeze: partial groups, merged as far as memory allows, and then its record. Each origin's
 * rows are grouped apart, so that parted replicas can each supply those that they alone held.
 */
final class StateBatch implements BlockSink, AutoCloseable {
    private final Fragment.Group shape;
    private final List<Column> columns;
    private final BlockBuffer blocks = new BlockBuffer();
    private HashAggregation groups;
    private long lastBucket = Long.MIN_VALUE;
    private long bytes;
    private String record = "";

    StateBatch(StateLayout layout) {
        Fragment.Group group = layout.group();
        shape = new Fragment.Group(
                Expressions.concat(group.keys(), List.of(Expr.column(Column.TSD_NAME))), group.aggregates());
        columns = new ArrayList<>(layout.columns());
        columns.add(group.keys().size(), StateLayout.ORIGIN);
        columns.add(StateLayout.RECORD);
        groups = new HashAggregation(shape);
    }

    /** The shape of the partial groups that it accepts. */
    Fragment.Group shape() {
        return shape;
    }

    @Override
    public boolean accept(Block partial) {
        groups.merge(partial);
        if (!groups.hasRoomToGrow()) {
            flush();
        }
        return true;
    }

    /** Adds the record. Its time is no earlier than any group's, so the view's retention removes it last. */
    void finish(String text, long closedUntil) {
        flush();
        record = text;
        Map<Column, Object> values =
                Map.of(StateLayout.BUCKET, Math.max(lastBucket, closedUntil - 1), StateLayout.RECORD, text);
        add(
                1,
                columns.stream()
                        .map(column -> VectorOps.constant(column.type(), values.get(column), 1))
                        .toList());
    }

    RowBatch toRowBatch(IngestRequest request) {
        return new RowBatch(
                request,
                new Schema(columns, TableProperties.NONE.withTimeColumn(StateLayout.BUCKET.name())),
                Set.of(),
                blocks::forEach,
                blocks.rows(),
                new BitSet(),
                // Two members' batches must never look like one file that was loaded twice.
                ContentHash.of(record + " " + UUID.randomUUID()),
                false,
                "",
                bytes,
                null,
                "json",
                false);
    }

    @Override
    public void close() {
        groups.close();
        blocks.close();
    }

    private void flush() {
        groups.pushPartials(partial -> {
            Vector buckets = partial.vectors().get(columns.indexOf(StateLayout.BUCKET));
            for (int row = 0; row < partial.rows(); row++) {
                lastBucket = buckets.isNull(row) ? lastBucket : Math.max(lastBucket, VectorOps.longs(buckets)[row]);
            }
            add(
                    partial.rows(),
                    Expressions.concat(partial.vectors(), List.of(Vector.ofNulls(ColumnType.TEXT, partial.rows()))));
            return true;
        });
        groups.close();
        groups = new HashAggregation(shape);
    }

    private void add(int rows, List<Vector> vectors) {
        Block block = new Block(
                rows,
                columns.stream().map(Column::name).toList(),
                IntStream.range(0, columns.size())
                        .mapToObj(i -> VectorOps.convert(
                                vectors.get(i), rows, columns.get(i).type()))
                        .toList());
        bytes += BlockOps.heapBytes(block);
        blocks.add(block);
    }
}
