package tarn.query.engine.view;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.MaterializedView;
import tarn.api.query.ViewStates;
import tarn.api.sql.QueryPlanner;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.columns.memory.QueryMemoryScope;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.kit.function.FunctionLender;
import tarn.query.engine.catalog.MaterializedViewCatalog;
import tarn.query.engine.frozen.FreezeWriter;

/** Has each view of a table freeze the rows that are about to be removed. */
record ViewFreezer(
        MaterializedViewCatalog views,
        DatabaseCatalog databases,
        QueryPlanner planner,
        FunctionLender functions,
        FreezeWriter writer,
        LateRowReporter lateRows) {

    /** Retention may keep rows for this fraction longer, so as to freeze a bucket in few pieces. */
    private static final int MAX_DELAY_DIVISOR = 8;

    /** Rounds a cut-off down to the edge of a bucket, or of a shorter step if that would keep the rows too long. */
    long limitCutoff(MaterializedView view, long cutoff) {
        long maxDelay = (Timestamps.now() - cutoff) / MAX_DELAY_DIVISOR;
        List<TimeBuckets> steps = new ArrayList<>();
        withStates(view, states -> {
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
            withStates(view, states -> writer.freeze(states, range));
        } catch (TarnException failure) {
            throw new TarnException(
                    failure.code(),
                    "The rows of %s.%s are kept, because the materialized view '%s' cannot freeze their buckets. %s"
                            .formatted(view.dbms(), view.table(), view.name(), failure.getMessage()),
                    failure);
        }
    }

    private void withStates(MaterializedView view, Consumer<ViewStates> user) {
        Schema stored = databases.schema(view.dbms(), view.table()).orElse(Schema.EMPTY);
        Schema table = views.schema(view.dbms(), view.table());
        try {
            functions.lend(
                    catalog -> user.accept(new FreezePlanningContext(view, table, catalog).plan(planner, stored)));
        } catch (IOException failure) {
            throw TarnException.of("plan the view " + view, failure);
        }
    }
}
