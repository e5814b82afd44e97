package tarn.query.engine.task;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnHistory;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.store.DatabaseCatalog;

/** Lets a task read a table only while its column names and types mean what the task's planner took them to mean. */
record HistoryGuard(DatabaseCatalog databases, FragmentTask task, boolean includesHeldBack) {
    private static final Duration CATCH_UP_TIMEOUT = Duration.ofSeconds(2);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

    /**
     * The table's schema, which is empty if there is no table. A table that lags gets a moment to follow the statement or
     * the ledger. It is never altered from the task, which any reader may send.
     */
    Schema awaitSchema(Cancellation cancellation) {
        long start = System.nanoTime();
        while (true) {
            Schema stored = stored();
            ColumnHistory history = stored.properties().history();
            if (stored.columns().isEmpty() || history.equals(task.history())) {
                return stored;
            }
            if (!task.history().includes(history)) {
                throw altered();
            }
            if (System.nanoTime() - start > CATCH_UP_TIMEOUT.toNanos()) {
                throw new TarnException(
                        ErrorCode.BUSY,
                        "This node has yet to apply an ALTER TABLE of %s.%s, which it does once the ledger reaches it. Try again shortly."
                                .formatted(task.dbms(), task.table()));
            }
            cancellation.check();
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }

    /** Scans, and fails before the first block if the table was altered before the scan fixed its snapshot. */
    ScanReport scan(Fragment fragment, Cancellation cancellation, BlockSink sink) {
        AtomicBoolean checked = new AtomicBoolean();
        Runnable check = () -> {
            if (!checked.getAndSet(true) && hasChanged()) {
                throw altered();
            }
        };
        BlockSink checking = block -> {
            check.run();
            return sink.accept(block);
        };
        ScanReport report = ScanReport.NONE;
        try {
            if (includesHeldBack) {
                databases.scanIncludingHeldBack(task.dbms(), fragment, cancellation, checking);
            } else {
                report = databases.scan(task.dbms(), fragment, cancellation, checking);
            }
        } catch (TarnException failure) {
            check.run();
            throw failure;
        }
        check.run();
        return report;
    }

    private boolean hasChanged() {
        Schema now = stored();
        return !now.columns().isEmpty() && !now.properties().history().equals(task.history());
    }

    private Schema stored() {
        return databases.schema(task.dbms(), task.table()).orElse(Schema.EMPTY);
    }

    private TarnException altered() {
        return new TarnException(
                ErrorCode.SCHEMA_CHANGED,
                "The columns of %s.%s have been altered. Run the query again, through a node of 0.3.0 or later."
                        .formatted(task.dbms(), task.table()));
    }
}
