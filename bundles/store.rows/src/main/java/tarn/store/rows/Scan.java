package tarn.store.rows;

import java.util.ArrayList;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.columns.codec.BlockCodec;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.FragmentRunner;
import tarn.columns.compute.MemoryBudget;
import tarn.store.rows.sql.Engine;
import tarn.store.rows.sql.ScanPlan;
import tarn.store.rows.sql.ScanPlanner;
import tarn.store.rows.sql.Table;

/** Runs one fragment on one table. */
record Scan(Engine engine, Table table, Fragment fragment, Cancellation cancellation) {
    ScanReport run(BlockSink sink) {
        if (!engine.selectingBlocksWriters()) {
            return stream(sink);
        }
        // The result is set aside, so that writers do not wait for a slow client.
        try (MemoryBudget.Reservation memory = MemoryBudget.reserve()) {
            List<byte[]> result = new ArrayList<>();
            ScanReport report = stream(block -> {
                byte[] encoded = BlockCodec.encode(block);
                memory.grow(encoded.length);
                return result.add(encoded);
            });
            for (byte[] encoded : result) {
                cancellation.check();
                if (!sink.accept(BlockCodec.decode(encoded))) {
                    break;
                }
            }
            return report;
        }
    }

    private ScanReport stream(BlockSink sink) {
        cancellation.check();
        ScanPlan plan = ScanPlanner.pushDown(engine.dialect(), table, fragment);
        if (!follow(plan, sink)) {
            // The database fails where Tarn may not: on underflow, or in a row that it need not have computed.
            plan = ScanPlanner.plain(engine.dialect(), table, fragment);
            if (!follow(plan, sink)) {
                throw new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "Table '" + table.name() + "' holds a value that cannot be read. See the database's own log.");
            }
        }
        return new ScanReport(0, 0, 0, plan.select().text());
    }

    private boolean follow(ScanPlan plan, BlockSink sink) {
        if (plan instanceof ScanPlan.OverPartials partials) {
            return select(plan, block -> sink.accept(Evaluator.project(partials.outputs(), block)));
        }
        try (FragmentRunner runner = new FragmentRunner(((ScanPlan.OverRows) plan).rest(), sink)) {
            boolean computed = select(plan, runner);
            if (computed) {
                runner.finish();
            }
            return computed;
        }
    }

    private boolean select(ScanPlan plan, BlockSink sink) {
        return engine.select(plan, cancellation, block -> {
            cancellation.check();
            return sink.accept(block);
        });
    }
}
