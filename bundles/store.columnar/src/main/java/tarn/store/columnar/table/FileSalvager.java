package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.jdbc.DatabaseFile.Durability;
import tarn.jdbc.Receipts;
import tarn.jdbc.SqlDatabase;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.file.Catalog;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.Parts;
import tarn.store.columnar.table.RowIdSet.RowId;

/**
 * Copies all that is sound in a file with a fault to a new one. What is not stays missing there, under the same tallies,
 * so it is still an error until it is restored. Rollups are left to be made again.
 */
public final class FileSalvager {
    private static final int RECEIPTS_PER_COMMIT = 1_000;
    private static final long BYTES_PER_COMMIT = 2 << 20;
    private static final long FARTHEST_SKIP = 1L << 40;
    private static final List<Expr.Ref> IDS = Stream.of(Column.ROW_ID, Column.TSD_NAME, Column.TSD_ID)
            .map(column -> new Expr.Ref(column.name(), column.type()))
            .toList();

    private final OpenDatabase from;
    private final ChunkFile to;
    private final List<SqlDatabase.Update> pending = new ArrayList<>();
    private long pendingBytes;
    private boolean receiptsLost;

    public FileSalvager(OpenDatabase from, ChunkFile to) {
        this.from = from;
        this.to = to;
    }

    /** The caller holds the writer's turn. */
    public void run() {
        copyReceipts();
        for (String name : from.tableNames()) {
            copy(Objects.requireNonNull(from.table(name)));
        }
        flush();
    }

    private void copy(Table table) {
        TableState state = table.state();
        boolean lost = receiptsLost || from.lostReceipts().isMarked(table.name());
        for (Chunk chunk : state.chunks()) {
            table.parts().readAll(chunk, false, (number, bytes) -> {
                pending.add(session -> Parts.add(session, chunk.id(), number, bytes));
                pendingBytes += bytes.length;
            });
            lost |= Damaged.unless(() -> from.rewriter().reader(table, chunk).columns(IDS))
                    .map(ids -> addStandIns(table.name(), ids))
                    .orElse(false);
            if (pendingBytes > BYTES_PER_COMMIT) {
                flush();
            }
        }
        pending.add(session -> {
            Catalog.saveTable(session, new Catalog.Definition(table.id(), table.name(), state.schema()));
            ChunkList.replace(session, table.id(), List.of(), state.chunks(), state.tally());
        });
        if (lost) {
            pending.add(session -> LostReceipts.mark(session, table.name()));
        }
    }

    /**
     * Covers a chunk's rows that have no receipt, and returns whether it has any. Were the holdings to fall short of the
     * rows, replication would bring those rows a second time.
     */
    private boolean addStandIns(String table, Block ids) {
        Map<BatchId, LongSummaryStatistics> rowIds = new LinkedHashMap<>();
        Vector batches = ids.find(Column.TSD_ID.name());
        for (int row = 0; row < ids.rows() && batches != null; row++) {
            RowId id = RowId.of(ids, row);
            if (id != null && batches.get(row) instanceof Long batch) {
                rowIds.computeIfAbsent(new BatchId(id.origin(), batch), key -> new LongSummaryStatistics())
                        .accept(id.number());
            }
        }
        Receipts copied = new Receipts(to);
        List<Receipt> standIns = new ArrayList<>();
        boolean any = false;
        for (Map.Entry<BatchId, LongSummaryStatistics> batch : rowIds.entrySet()) {
            LongSummaryStatistics rows = batch.getValue();
            Receipt known = copied.find(batch.getKey()).orElseGet(() -> Receipt.standIn(batch.getKey(), table, 0, 0));
            any |= known.standsIn();
            if (rows.getMax() > known.lastRowId()) {
                standIns.add(known.endingAt(known.rows() + rows.getCount(), rows.getMax()));
            }
        }
        if (!standIns.isEmpty()) {
            to.commit(Durability.DEFERRED, session -> Receipts.store(session, standIns));
        }
        return any;
    }

    private void copyReceipts() {
        long after = 0;
        int limit = RECEIPTS_PER_COMMIT;
        while (true) {
            List<Receipt.Change> some = receipts(after, limit).orElse(null);
            if (some == null && limit > 1) {
                limit /= 2;
            } else if (some == null) {
                receiptsLost = true;
                after = pastDamage(after);
                if (after < 0) {
                    return;
                }
            } else if (some.isEmpty() || some.get(some.size() - 1).sequence() <= after) {
                return;
            } else {
                List<Receipt> sound = some.stream().map(Receipt.Change::receipt).toList();
                to.commit(Durability.DEFERRED, session -> Receipts.store(session, sound));
                after = some.get(some.size() - 1).sequence();
                limit = Math.min(RECEIPTS_PER_COMMIT, 2 * limit);
            }
        }
    }

    /** The nearest later place from which receipts can be read again; -1 if there is none. */
    private long pastDamage(long after) {
        long bad = 0;
        long good = 1;
        for (; receipts(after + good, 1).isEmpty(); good *= 2) {
            bad = good;
            if (good > FARTHEST_SKIP) {
                return -1;
            }
        }
        while (good - bad > 1) {
            long middle = (good + bad) / 2;
            if (receipts(after + middle, 1).isPresent()) {
                good = middle;
            } else {
                bad = middle;
            }
        }
        return after + good;
    }

    private Optional<List<Receipt.Change>> receipts(long after, int limit) {
        return Damaged.unless(() -> from.receipts().changes(after, limit));
    }

    private void flush() {
        to.commit(Durability.DEFERRED, session -> {
            for (SqlDatabase.Update update : pending) {
                update.run(session);
            }
        });
        pending.clear();
        pendingBytes = 0;
    }
}
