package tarn.store.columnar.repair;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqlDatabase;
import tarn.jdbc.SqliteDatabase.CommitDurability;
import tarn.kit.receipt.ReceiptPager;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.file.CatalogTable;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.ChunkList;
import tarn.store.columnar.file.DamageTolerantRead;
import tarn.store.columnar.file.PartTable;
import tarn.store.columnar.table.ColumnarDatabase;
import tarn.store.columnar.table.ColumnarTable;
import tarn.store.columnar.table.LostReceiptTracker;
import tarn.store.columnar.table.TableState;

/**
 * Copies everything intact from a damaged file to a new one. The chunk lists keep their totals, so lost rows remain an
 * error until they are restored. Rollups are not copied, because compaction recreates them.
 */
final class FileSalvager {
    private static final int RECEIPTS_PER_COMMIT = 1_000;
    private static final int PACKS_PER_COMMIT = 4;
    private static final long BYTES_PER_COMMIT = 2 << 20;
    private static final long MAX_SEQUENCE_SKIP = 1L << 40;
    private static final List<Expr.Ref> ID_COLUMNS =
            ChunkReader.refs(List.of(Column.ROW_ID, Column.TSD_NAME, Column.TSD_ID));

    private final ColumnarDatabase source;
    private final ChunkFile target;
    private final List<SqlDatabase.SqlWrite> pending = new ArrayList<>();
    private long pendingBytes;
    private boolean receiptsLost;

    FileSalvager(ColumnarDatabase source, ChunkFile target) {
        this.source = source;
        this.target = target;
    }

    /** The caller holds the source file's write lock. */
    void run() {
        // Packs are read apart, so that a damaged one costs only its own receipts.
        copyReceipts(source.receipts()::inPacksAfter, PACKS_PER_COMMIT);
        copyReceipts(source.receipts()::unpackedChanges, RECEIPTS_PER_COMMIT);
        for (String name : source.tableNames()) {
            copyTable(Objects.requireNonNull(source.table(name)));
        }
        pending.add(source.deletions()::copyTo);
        flush();
    }

    private void copyTable(ColumnarTable table) {
        TableState state = table.state();
        boolean lost = receiptsLost || source.lostReceipts().isMarked(table.name());
        for (Chunk chunk : state.chunks()) {
            table.parts().readAll(chunk, false, (number, bytes) -> {
                pending.add(session -> PartTable.add(session, chunk.id(), number, bytes));
                pendingBytes += bytes.length;
            });
            lost |= DamageTolerantRead.attempt(
                            () -> source.rewriter().reader(table, chunk).columns(ID_COLUMNS))
                    .map(ids -> addStandIns(table.name(), ids))
                    .orElse(false);
            if (pendingBytes > BYTES_PER_COMMIT) {
                flush();
            }
        }
        pending.add(session -> {
            CatalogTable.saveTable(session, new CatalogTable.TableDefinition(table.id(), table.name(), state.schema()));
            ChunkList.replace(session, table.id(), List.of(), state.chunks(), state.totals());
        });
        if (lost) {
            pending.add(session -> LostReceiptTracker.mark(session, table.name()));
        }
    }

    /**
     * Adds stand-in receipts for a chunk's rows that have lost theirs, and returns whether any of its rows has a
     * stand-in. Without them the high-water marks would be too low, and replication would deliver those rows again.
     */
    private boolean addStandIns(String table, Block ids) {
        Map<BatchId, LongSummaryStatistics> rowIds = new LinkedHashMap<>();
        Vector batches = ids.find(Column.TSD_ID.name());
        for (int row = 0; row < ids.rows() && batches != null; row++) {
            OriginRowId id = OriginRowId.of(ids, row);
            if (id != null && batches.get(row) instanceof Long batch) {
                rowIds.computeIfAbsent(new BatchId(id.origin(), batch), key -> new LongSummaryStatistics())
                        .accept(id.number());
            }
        }
        ReceiptTable copied = new ReceiptTable(target);
        List<Receipt> standIns = new ArrayList<>();
        boolean hasStandIns = false;
        for (Map.Entry<BatchId, LongSummaryStatistics> batch : rowIds.entrySet()) {
            LongSummaryStatistics rows = batch.getValue();
            Receipt known = copied.find(batch.getKey()).orElseGet(() -> Receipt.standIn(batch.getKey(), table, 0, 0));
            hasStandIns |= known.isStandIn();
            if (rows.getMax() > known.lastRowId()) {
                standIns.add(known.endingAt(known.rows() + rows.getCount(), rows.getMax()));
            }
        }
        if (!standIns.isEmpty()) {
            target.commit(CommitDurability.DEFERRED, session -> ReceiptTable.store(session, standIns));
        }
        return hasStandIns;
    }

    private void copyReceipts(ReceiptPager.PageQuery<Receipt.Change> pages, int pageSize) {
        long after = 0;
        int limit = pageSize;
        while (true) {
            List<Receipt.Change> page = readReceipts(pages, after, limit).orElse(null);
            if (page == null && limit > 1) {
                limit /= 2;
            } else if (page == null) {
                receiptsLost = true;
                after = nextReadableSequence(pages, after);
                if (after < 0) {
                    return;
                }
            } else if (page.isEmpty() || page.get(page.size() - 1).sequence() <= after) {
                return;
            } else {
                List<Receipt> intact =
                        page.stream().map(Receipt.Change::receipt).toList();
                target.commit(CommitDurability.DEFERRED, session -> ReceiptTable.store(session, intact));
                after = page.get(page.size() - 1).sequence();
                limit = Math.min(pageSize, 2 * limit);
            }
        }
    }

    /** Finds the nearest sequence number after which receipts can be read again; -1 if there is none. */
    private long nextReadableSequence(ReceiptPager.PageQuery<Receipt.Change> pages, long after) {
        long bad = 0;
        long good = 1;
        for (; readReceipts(pages, after + good, 1).isEmpty(); good *= 2) {
            bad = good;
            if (good > MAX_SEQUENCE_SKIP) {
                return -1;
            }
        }
        while (good - bad > 1) {
            long middle = (good + bad) / 2;
            if (readReceipts(pages, after + middle, 1).isPresent()) {
                good = middle;
            } else {
                bad = middle;
            }
        }
        return after + good;
    }

    private Optional<List<Receipt.Change>> readReceipts(
            ReceiptPager.PageQuery<Receipt.Change> pages, long after, int limit) {
        return DamageTolerantRead.attempt(() -> pages.read(after, limit));
    }

    private void flush() {
        target.commit(CommitDurability.DEFERRED, session -> {
            for (SqlDatabase.SqlWrite statements : pending) {
                statements.run(session);
            }
        });
        pending.clear();
        pendingBytes = 0;
    }
}
