package tarn.query.engine.view;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.Op;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.columns.expression.Expressions;
import tarn.columns.expression.TimeBoundSolver;
import tarn.columns.filter.RowFilter;
import tarn.columns.time.Timestamps;
import tarn.query.engine.frozen.FreezeLog;

/** Refuses an UPDATE or a DELETE that touches frozen buckets, which could not follow it. */
record FrozenChangeCheck(DatabaseCatalog databases, FreezeLog freezes, MaterializedView view) {

    /** Refuses a change to a row in a frozen range, or one that moves a row into such a range. */
    void checkRows(RowEdit edit) {
        RowSet touched = new RowSet();
        touched.addAll(edit.deleted());
        touched.addAll(edit.updated());
        List<Expr> ids = RowSet.ID_COLUMNS.stream().map(Expr::column).toList();
        for (DropRecord.PartitionRange range :
                touched.isEmpty() ? List.<DropRecord.PartitionRange>of() : freezes.closedRanges(view)) {
            Expr within = range.condition();
            Fragment rows = new Fragment(
                    view.table(),
                    Expr.test(Op.AND, within, touched.bounds()),
                    new Fragment.Select(ids, List.of(), Fragment.Select.ALL));
            List<String> names = RowSet.ID_COLUMNS.stream().map(Column::name).toList();
            boolean[] found = {false};
            databases.scanIncludingHeldBack(view.dbms(), rows, new Cancellation(), block -> {
                found[0] |= !touched.positionsIn(new Block(block.rows(), names, block.vectors()))
                        .isEmpty();
                return !found[0];
            });
            edit.values()
                    .forEach(block ->
                            found[0] |= new RowFilter(within).select(block).count() > 0);
            if (found[0]) {
                throw refusal(range);
            }
        }
    }

    /**
     * Refuses a condition that takes every row, or bounds the time and reaches into a frozen range. The rows that it
     * means are gone, so it would otherwise seem to succeed. Any other condition means the rows that remain.
     *
     * @return a notice, if the condition could have held for rows that are frozen
     */
    Optional<String> checkCondition(@Nullable Expr condition) {
        Optional<String> notice = Optional.empty();
        for (DropRecord.PartitionRange range : freezes.closedRanges(view)) {
            Expr time = new Expr.Ref(range.column(), ColumnType.TIMESTAMP);
            long from = range.from();
            long last = range.to() - 1;
            boolean bounded = Expressions.TRUE.equals(condition);
            for (Expr part : Expressions.conjuncts(condition)) {
                for (Expr bound : TimeBoundSolver.solve(part, time)) {
                    if (bound instanceof Expr.Call call
                            && Expressions.isComparison(call)
                            && call.op() != Op.NOT_EQUAL
                            && call.arguments().get(0).equals(time)
                            && call.arguments().get(1) instanceof Expr.Literal literal
                            && literal.value() instanceof Long micros) {
                        bounded = true;
                        if (call.op() != Op.LESS && call.op() != Op.LESS_OR_EQUAL) {
                            from = Math.max(from, call.op() == Op.GREATER ? micros + 1 : micros);
                        }
                        if (call.op() != Op.GREATER && call.op() != Op.GREATER_OR_EQUAL) {
                            last = Math.min(last, call.op() == Op.LESS ? micros - 1 : micros);
                        }
                    }
                }
            }
            if (bounded && from <= last) {
                throw refusal(range);
            }
            if (!bounded) {
                notice = Optional.of("The materialized view '%s' keeps its frozen buckets as they are, up to %s."
                        .formatted(view.name(), Timestamps.formatUtc(range.to())));
            }
        }
        return notice;
    }

    private TarnException refusal(DropRecord.PartitionRange range) {
        return new TarnException(
                ErrorCode.SQL_FAILURE,
                "The materialized view '%s' could not follow this change, because %s. Keep to other times, for example with the condition %s >= '%s'"
                        .formatted(
                                view.name(),
                                LateRowReporter.describe(range),
                                range.column(),
                                Timestamps.formatUtc(range.to())));
    }
}
