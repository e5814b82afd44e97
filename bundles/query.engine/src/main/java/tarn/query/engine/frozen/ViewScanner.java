package tarn.query.engine.frozen;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.Op;
import tarn.api.query.ScanReport;
import tarn.api.query.ViewStates;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.columns.expression.Expressions;

/** Answers for a view at one site: partial groups of the rows that are not frozen, and then the frozen ones. */
public record ViewScanner(DatabaseCatalog databases, FreezeLog log, LiveScan rows) {

    /** Scans the view's table. */
    public interface LiveScan {
        ScanReport scan(Fragment fragment, Cancellation cancellation, BlockSink sink);
    }

    /** Scans a view here. An answer for the cluster must hold the other members' freezes too. */
    public ScanReport scan(
            String dbms, Fragment live, ViewRead view, boolean forCluster, Cancellation cancellation, BlockSink sink) {
        while (true) {
            Schema table = tableSchema(dbms, live);
            FrozenRanges frozen = log.ranges(dbms, view.id());
            Fragment rest = live;
            for (Expr part : frozen.liveRows(table)) {
                rest = rest.and(part);
            }
            SnapshotCheck checked = new SnapshotCheck(sink, () -> {
                if (forCluster) {
                    log.requireComplete(dbms, MaterializedView.stateTable(view.id()));
                }
                return log.ranges(dbms, view.id()).equals(frozen);
            });
            ScanReport report = rows.scan(rest, cancellation, checked);
            if (checked.isCurrent()) {
                if (checked.wanted && !frozen.isEmpty()) {
                    StateLayout layout = new StateLayout((Fragment.Group) live.shape(), view.positions());
                    scanFrozen(dbms, view, layout, table, frozen, cancellation, sink);
                }
                if (MaterializedView.isDropped(
                        view.id(), tableSchema(dbms, live).properties())) {
                    throw new TarnException(
                            ErrorCode.SQL_FAILURE, "The materialized view '" + view.name() + "' has been dropped.");
                }
                return report;
            }
            cancellation.check();
        }
    }

    private Schema tableSchema(String dbms, Fragment fragment) {
        return databases.schema(dbms, fragment.table()).orElse(Schema.EMPTY);
    }

    private void scanFrozen(
            String dbms,
            ViewRead view,
            StateLayout layout,
            Schema table,
            FrozenRanges frozen,
            Cancellation cancellation,
            BlockSink sink) {
        String stateTable = MaterializedView.stateTable(view.id());
        List<Expr> values = layout.values(databases.schema(dbms, stateTable).orElse(Schema.EMPTY), view.name());
        List<Expr> conditions = new ArrayList<>(List.of(
                Expr.test(Op.IS_NULL, Expr.column(StateLayout.RECORD)), HighWaterMarks.rowsOf(frozen.lastRecords())));
        List<String> keys = ViewStates.keyColumns(layout.group()).stream()
                .map(Expr.Ref::name)
                .toList();
        for (Expr condition : Expressions.conjuncts(view.filter())) {
            conditions.add(condition.replaceColumns(key -> values.get(keys.indexOf(key.name()))));
        }
        List<Expr> outputs = new ArrayList<>(values);
        BlockSink counted = sink;
        if (!frozen.conflicts().isEmpty()) {
            outputs.addAll(ConflictFilter.COLUMNS);
            counted = new ConflictFilter(frozen.conflicts(), layout.bucketedColumn(table), layout.bucket(), sink);
        }
        databases.scan(
                dbms,
                new Fragment(
                        stateTable,
                        Expressions.and(conditions),
                        new Fragment.Select(outputs, List.of(), Fragment.Select.ALL)),
                cancellation,
                counted);
    }

    /**
     * A scan's snapshot is fixed by its first block. If nothing was frozen until then, no row that the scan should see
     * can have been removed. So queries take no lock, and begin again in the rare other case.
     */
    private static final class SnapshotCheck implements BlockSink {
        private final BlockSink sink;
        private final BooleanSupplier unchanged;
        private @Nullable Boolean current;
        private boolean wanted = true;

        SnapshotCheck(BlockSink sink, BooleanSupplier unchanged) {
            this.sink = sink;
            this.unchanged = unchanged;
        }

        boolean isCurrent() {
            if (current == null) {
                current = unchanged.getAsBoolean();
            }
            return current;
        }

        @Override
        public boolean accept(Block block) {
            wanted = wanted && isCurrent() && sink.accept(block);
            return wanted;
        }
    }
}
