package tarn.store.rows;

import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.spill.BlockBuffer;
import tarn.store.rows.sql.PushdownPlanner;
import tarn.store.rows.sql.RowStoreEngine;
import tarn.store.rows.sql.RowTable;
import tarn.store.rows.sql.SqlScanPlan;

/** Runs one fragment on one table: the database runs the planned SELECT, and Tarn computes the rest. */
record RowTableScan(RowStoreEngine engine, RowTable table, Fragment fragment, Cancellation cancellation) {
    private static final int MAX_CELLS_IN_MEMORY = 32 << 10;

    ScanReport run(BlockSink sink) {
        if (!engine.selectBlocksWriters()) {
            return stream(sink);
        }
        // Buffer the result, so that writers do not wait for a slow client.
        try (BlockBuffer result = new BlockBuffer()) {
            ScanReport report = stream(block -> {
                // A query that holds more may have to wait for memory, and the writers would wait with it.
                if ((result.rows() + block.rows()) * block.vectors().size() > MAX_CELLS_IN_MEMORY) {
                    result.spill();
                }
                result.add(block);
                return true;
            });
            for (Block block : result) {
                cancellation.check();
                if (!sink.accept(block)) {
                    break;
                }
            }
            return report;
        }
    }

    private ScanReport stream(BlockSink sink) {
        cancellation.check();
        SqlScanPlan plan = PushdownPlanner.pushDown(engine.dialect(), table, fragment);
        if (!execute(plan, sink)) {
            // The database can fail where Tarn would not: on underflow, or on a row that Tarn would never evaluate.
            plan = PushdownPlanner.withoutPushdown(engine.dialect(), table, fragment);
            if (!execute(plan, sink)) {
                throw new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "Table '" + table.name() + "' holds a value that cannot be read. See the database's own log.");
            }
        }
        return new ScanReport(0, 0, 0, plan.select().text());
    }

    private boolean execute(SqlScanPlan plan, BlockSink sink) {
        if (plan instanceof SqlScanPlan.OverPartials partials) {
            return select(plan, block -> sink.accept(ExpressionEvaluator.project(partials.outputs(), block)));
        }
        try (FragmentRunner runner = new FragmentRunner(((SqlScanPlan.OverRows) plan).rest(), sink)) {
            boolean computed = select(plan, runner);
            if (computed) {
                runner.finish();
            }
            return computed;
        }
    }

    private boolean select(SqlScanPlan plan, BlockSink sink) {
        return engine.select(plan, cancellation, block -> {
            cancellation.check();
            return sink.accept(block);
        });
    }
}
