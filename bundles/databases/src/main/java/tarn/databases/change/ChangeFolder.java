package tarn.databases.change;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import tarn.api.change.RowChange;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.kit.Worker;

/**
 * Keeps the logs of changes short, by folding each run of an origin's old changes into its last. A replica that is
 * partway through the run applies all of it, which does no harm.
 */
public final class ChangeFolder implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(20);

    /** Fewer new changes than this are not worth a commit. */
    private static final int MIN_NEW_CHANGES = 32;

    private static final int MAX_RUN_CHANGES = 1_000;

    /** In characters. Each fold writes the whole run again. */
    private static final int MAX_RUN_SIZE = 64 << 10;

    private final ConnectionRegistry connections;
    private final ChangeLogs logs;
    private final BiFunction<String, String, Map<Integer, Long>> settledMarks;
    private final Worker worker;

    /** By database, table and negated origin, the position at the last fold. */
    private Map<List<Object>, Long> foldedAt = Map.of();

    /** @param settledMarks for a database and table, the changes that no update still to come can conflict with */
    public ChangeFolder(
            ConnectionRegistry connections,
            ChangeLogs logs,
            BiFunction<String, String, Map<Integer, Long>> settledMarks,
            Switchboard switchboard) {
        this.connections = connections;
        this.logs = logs;
        this.settledMarks = settledMarks;
        worker = new Worker("change-folding", () -> {
            switchboard.awaitStart();
            foldAll();
            return INTERVAL;
        });
        worker.start();
    }

    public synchronized void foldAll() {
        Map<List<Object>, Long> positions = new HashMap<>();
        for (DatabaseConnection connection : connections.all()) {
            try {
                for (String table : List.copyOf(connection.store().tables(connection.database()))) {
                    foldTable(connection, table, positions);
                }
                if (logs.hasDropped(connection)) {
                    connection.runExclusively(() -> logs.retainStored(connection));
                }
            } catch (TarnException failure) {
                // The database is unreachable, full or damaged. Its users get that error, and the next round retries.
            }
        }
        foldedAt = positions;
    }

    private void foldTable(DatabaseConnection connection, String table, Map<List<Object>, Long> positions) {
        connection.lastRowIds(table).forEach((member, position) -> {
            if (HighWaterMarks.countsChanges(member)) {
                List<Object> key = List.of(connection.name(), table, member);
                long last = foldedAt.getOrDefault(key, 0L);
                if (position - last >= MIN_NEW_CHANGES) {
                    long settled = settledMarks.apply(connection.name(), table).getOrDefault(member, 0L);
                    fold(logs.of(connection, table), member, settled, Timestamps.now());
                    last = position;
                }
                positions.put(key, last);
            }
        });
    }

    /** A change stays as it is while its id must be found, and an update while its stamp may decide a conflict. */
    static void fold(ChangeLog log, int member, long settledPosition, long now) {
        List<Receipt> run = new ArrayList<>();
        int[] size = {0};
        log.of(member, 0).forEach(change -> {
            boolean kept =
                    (!change.hash().equals(ChangeLog.NO_ID) && now - change.fileTimeMicros() < ChangeLog.ID_LIFE_MICROS)
                            || (RowChange.updates(change) && change.lastRowId() > settledPosition);
            if (kept || size[0] + RowChange.size(change) > MAX_RUN_SIZE || run.size() == MAX_RUN_CHANGES) {
                replace(log, run);
                run.clear();
                size[0] = 0;
            }
            if (!kept) {
                run.add(change);
                size[0] += RowChange.size(change);
            }
        });
        replace(log, run);
    }

    private static void replace(ChangeLog log, List<Receipt> run) {
        if (run.size() < 2) {
            return;
        }
        Receipt last = run.get(run.size() - 1);
        Receipt folded = RowChange.of(run)
                .toReceipt(last.batch().id(), log.table(), ChangeLog.NO_ID, last.fileTimeMicros(), last.lastRowId());
        List<BatchId> removed =
                run.subList(0, run.size() - 1).stream().map(Receipt::batch).toList();
        DatabaseConnection connection = log.connection();
        connection.runShared(() -> {
            // The table may have been dropped since the run was read.
            if (connection.store().receipt(connection.database(), last.batch()).isPresent()) {
                connection.store().replaceReceipts(connection.database(), removed, List.of(folded));
            }
        });
    }

    @Override
    public void close() {
        worker.close();
    }
}
