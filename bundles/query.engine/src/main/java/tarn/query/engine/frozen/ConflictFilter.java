package tarn.query.engine.frozen;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.store.BatchId;
import tarn.columns.time.TimeBuckets;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/** Leaves out the partial groups of freezes that lost to a replica's. Blocks come with its columns at their end. */
final class ConflictFilter implements BlockSink {
    static final List<Expr> COLUMNS = Stream.of(Column.TSD_NAME, Column.TSD_ID, StateLayout.ORIGIN, StateLayout.BUCKET)
            .map(Expr::column)
            .toList();

    private final FreezeConflicts conflicts;
    private final String bucketedColumn;
    private final TimeBuckets buckets;
    private final BlockSink sink;

    private record ConflictKey(BatchId batch, int origin, FreezeConflicts.BucketSpan bucket) {}

    ConflictFilter(FreezeConflicts conflicts, String bucketedColumn, Expr.Bucket bucket, BlockSink sink) {
        this.conflicts = conflicts;
        this.bucketedColumn = bucketedColumn;
        this.buckets = TimeBuckets.of(bucket);
        this.sink = sink;
    }

    @Override
    public boolean accept(Block block) {
        int width = block.vectors().size() - COLUMNS.size();
        List<Vector> own = block.vectors().subList(width, block.vectors().size());
        Map<ConflictKey, Boolean> decided = new HashMap<>();
        int[] kept = IntStream.range(0, block.rows())
                .filter(row -> decided.computeIfAbsent(
                        keyOf(own, row), each -> conflicts.counts(each.batch, each.origin, each.bucket)))
                .toArray();
        return kept.length == 0
                || sink.accept(
                        BlockOps.take(BlockOps.of(block.rows(), block.vectors().subList(0, width)), kept, kept.length));
    }

    private ConflictKey keyOf(List<Vector> own, int row) {
        long start = VectorOps.longs(own.get(3))[row];
        return new ConflictKey(
                FreezeLog.batchOf(own.get(0), own.get(1), row),
                Integer.parseInt(VectorOps.text(own.get(2), row)),
                new FreezeConflicts.BucketSpan(
                        own.get(3).isNull(row) ? "" : bucketedColumn, start, buckets.end(start)));
    }
}
