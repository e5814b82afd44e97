package tarn.query.engine.view;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.MaterializedView;
import tarn.api.query.ViewStates;
import tarn.api.store.DropRecord;
import tarn.columns.memory.QueryMemoryScope;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.query.engine.frozen.FreezeWriter;

/** Has each view of a table freeze the rows that are about to be removed. */
record ViewFreezer(ViewPlanner planner, FreezeWriter writer, LateRowReporter lateRows) {

    /** Retention may keep rows for this fraction longer, so as to freeze a bucket in few pieces. */
    private static final int MAX_DELAY_DIVISOR = 8;

    /** Rounds a cut-off down to the edge of a bucket, or of a shorter step if that would keep the rows too long. */
    long limitCutoff(MaterializedView view, long cutoff) {
        long maxDelay = (Timestamps.now() - cutoff) / MAX_DELAY_DIVISOR;
        List<TimeBuckets> steps = new ArrayList<>();
        planner.withStates(view, states -> {
            Expr.Bucket bucket = (Expr.Bucket) states.group().keys().get(ViewStates.bucketKey(states.group()));
            steps.add(TimeBuckets.of(bucket));
            Stream.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES)
                    .forEach(unit -> steps.add(new TimeBuckets(unit, 1, bucket.zone())));
        });
        long widest = Math.min(maxDelay, Timestamps.DAY + Timestamps.HOUR);
        return steps.stream()
                .filter(step -> step.end(cutoff) - step.start(cutoff) <= widest)
                .findFirst()
                .map(step -> step.start(cutoff))
                .orElse(cutoff);
    }

    @SuppressWarnings("try") // The scope is only there to be closed.
    void freeze(MaterializedView view, DropRecord.PartitionRange range) {
        try (QueryMemoryScope memory = QueryMemoryScope.ofQuery(new Cancellation())) {
            lateRows.report(view);
            planner.withStates(view, states -> writer.freeze(states, range));
        } catch (TarnException failure) {
            throw new TarnException(
                    failure.code(),
                    "The rows of %s.%s are kept, because the materialized view '%s' cannot freeze their buckets. %s"
                            .formatted(view.dbms(), view.table(), view.name(), failure.getMessage()),
                    failure);
        }
    }
}
