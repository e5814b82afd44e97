package tarn.query.engine.series;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.plan.GapFillNode;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.time.TimeBuckets;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/**
 * Walks through rows that are sorted by series and bucket, and pushes them on with the missing buckets between them.
 */
final class GapFiller {
    /** The input's flag for the first row of each series. */
    static final Expr.Ref SERIES_START = new Expr.Ref("#series start", ColumnType.BOOL);

    private final GapFillNode node;
    private final Iterable<Block> sorted;
    private final BlockSink sink;
    private final BucketCursor buckets;
    private final List<GapFillColumn> fills = new ArrayList<>();
    private final FilledRows rows;

    private Block input = BlockOps.of(0, List.of());
    private boolean wanted = true;

    private long latestBucket;

    GapFiller(GapFillNode node, long from, long until, Iterable<Block> sorted, BlockSink sink) {
        this.node = node;
        this.sorted = sorted;
        this.sink = sink;
        buckets = new BucketCursor(TimeBuckets.of(node.buckets()), from, until);
        rows = new FilledRows(BlockOps.maxRowsFor(node.columns().size()));
        for (GapFillNode.Fill fill : node.fills()) {
            fills.add(
                    fill.method() == GapFillNode.FillMethod.LOCF
                            ? new CarriedColumn(fill.value())
                            : new InterpolatedColumn(fill.value(), node.bucket(), sorted.iterator()));
        }
    }

    void fill() {
        Iterator<Block> blocks = sorted.iterator();
        Block next = blocks.hasNext() ? blocks.next() : null;
        while (next != null && wanted) {
            Block block = next;
            next = blocks.hasNext() ? blocks.next() : null;
            fillBlock(block, next == null || seriesStarts(next)[0] != 0);
        }
    }

    /** Fills the one series of an input that has neither keys nor rows. */
    void fillWholeRange() {
        setInput(BlockOps.of(1, List.of()));
        startSeries();
        addGaps(0, BucketCursor.END);
        flush();
    }

    static long[] seriesStarts(Block block) {
        return VectorOps.longs(ExpressionEvaluator.evaluate(SERIES_START, block));
    }

    private void fillBlock(Block block, boolean endsSeries) {
        setInput(block);
        long[] starts = seriesStarts(block);
        Vector bucket = ExpressionEvaluator.evaluate(node.bucket(), block);
        long[] times = VectorOps.longs(bucket);
        for (int row = 0; row < block.rows() && wanted; row++) {
            if (starts[row] != 0) {
                startSeries();
            }
            if (bucket.isNull(row)) {
                add(row, FilledRows.NO_BUCKET, false);
            } else {
                addGaps(row, times[row]);
                add(row, times[row], false);
            }
            if (row + 1 < block.rows() ? starts[row + 1] != 0 : endsSeries) {
                addGaps(row, BucketCursor.END);
            }
        }
        flush();
    }

    private void setInput(Block block) {
        input = block;
        fills.forEach(fill -> fill.setInput(block));
    }

    private void startSeries() {
        buckets.rewind();
        latestBucket = FilledRows.NO_BUCKET;
        rows.startSeries();
    }

    private void addGaps(int row, long beforeBucket) {
        for (long start; (start = buckets.start()) < beforeBucket && wanted; buckets.advance()) {
            // A clock that is set back can also return to a bucket that is done.
            if (start > latestBucket) {
                add(row, start, true);
            }
        }
    }

    private void add(int row, long bucket, boolean isGap) {
        latestBucket = bucket;
        rows.add(row, bucket, isGap);
        if (rows.isFull()) {
            flush();
        }
    }

    private void flush() {
        if (rows.size() == 0 || !wanted) {
            return;
        }
        List<Vector> vectors = new ArrayList<>();
        for (Expr.Ref column : node.input().columns()) {
            Vector values = ExpressionEvaluator.evaluate(column, input);
            if (column.equals(node.bucket())) {
                vectors.add(rows.buckets());
            } else {
                vectors.add(node.series().contains(column) ? rows.keys(values) : rows.values(values, input.rows()));
            }
        }
        for (int i = 0; i < fills.size(); i++) {
            vectors.add(VectorOps.convert(
                    fills.get(i).fill(rows),
                    rows.size(),
                    node.fills().get(i).column().type()));
        }
        wanted = sink.accept(BlockOps.of(rows.size(), vectors));
        rows.clear();
    }
}
