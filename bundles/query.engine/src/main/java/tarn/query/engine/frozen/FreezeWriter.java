package tarn.query.engine.frozen;

import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import tarn.api.command.Cancellation;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.load.BatchLoader;
import tarn.api.load.IngestRequest;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.ViewStates;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.columns.expression.Expressions;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;

/** Stores the partial groups of rows that are about to be removed, as one batch of a view's state table. */
public record FreezeWriter(DatabaseCatalog databases, BatchLoader loader, FreezeLog log) {

    /** Freezes those rows of a range that are not frozen yet. It does nothing if there are none. */
    public void freeze(ViewStates states, DropRecord.PartitionRange range) {
        String dbms = states.view().dbms();
        String table = states.fragment().table();
        log.requireComplete(dbms, table);
        log.requireComplete(dbms, MaterializedView.stateTable(states.view().id()));
        Schema schema = databases.schema(dbms, table).orElse(Schema.EMPTY);
        FrozenRanges frozen = log.ranges(dbms, states.view().id());
        Map<Integer, Long> frontier = new HashMap<>(databases.highWaterMarks(dbms, table));
        frontier.keySet().removeIf(HighWaterMarks::countsChanges);
        List<Expr> rows = Expressions.concat(
                List.of(range.condition(), HighWaterMarks.rowsOf(frontier)), frozen.liveRows(schema));
        LongSummaryStatistics times = timesOf(dbms, table, range.column(), rows);
        if (times.getCount() == 0) {
            return;
        }

        // Only the buckets that have rows are closed, so that history which is loaded later can still fill the others.
        StateLayout layout = StateLayout.ofAll(states.group());
        String column = schema.properties().identity(range.column());
        TimeBuckets buckets = TimeBuckets.of(layout.bucket());
        boolean bucketed = column.equals(layout.bucketedColumn(schema));
        long from = frozen.startOfNext(column, bucketed ? buckets.start(times.getMin()) : range.from(), range.from());
        long to = bucketed ? Math.min(range.to(), buckets.end(times.getMax())) : range.to();
        Freeze.FrozenRows covered = new Freeze.FrozenRows(column, from, to, Math.min(to, Timestamps.now()), frontier);

        try (StateBatch batch = new StateBatch(layout)) {
            Expr filter = Expressions.and(Expressions.concat(
                    rows, Expressions.conjuncts(states.fragment().filter())));
            databases.scanIncludingHeldBack(
                    dbms, new Fragment(table, filter, batch.shape()), new Cancellation(), batch);
            batch.finish(Freeze.text(covered, frozen.lastRecords()), covered.closedUntil());
            loader.load(batch.toRowBatch(new IngestRequest(
                    dbms,
                    MaterializedView.stateTable(states.view().id()),
                    false,
                    IngestRequest.NONE,
                    IngestRequest.NONE,
                    ZoneOffset.UTC,
                    null)));
        }
    }

    /** The least and the greatest time of some rows. */
    private LongSummaryStatistics timesOf(String dbms, String table, String column, List<Expr> rows) {
        Expr time = new Expr.Ref(column, ColumnType.TIMESTAMP);
        Fragment.Group extremes = new Fragment.Group(
                List.of(),
                List.of(new Aggregate(Aggregate.Kind.MIN, time, null), new Aggregate(Aggregate.Kind.MAX, time, null)));
        // Only an ordinary scan fails while the table lacks commits that are being restored.
        databases.scan(dbms, new Fragment(table, Expressions.FALSE, extremes), new Cancellation(), block -> true);
        LongSummaryStatistics times = new LongSummaryStatistics();
        databases.scanIncludingHeldBack(
                dbms, new Fragment(table, Expressions.and(rows), extremes), new Cancellation(), block -> {
                    for (Vector vector : block.vectors()) {
                        IntStream.range(0, block.rows())
                                .filter(row -> !vector.isNull(row))
                                .forEach(row -> times.accept(VectorOps.longs(vector)[row]));
                    }
                    return true;
                });
        return times;
    }
}
