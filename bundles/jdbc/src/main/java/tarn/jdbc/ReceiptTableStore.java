package tarn.jdbc;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.store.BatchId;
import tarn.api.store.Database;
import tarn.api.store.Receipt;
import tarn.api.store.Store;

/** The base of the stores that keep their receipts in a {@link ReceiptTable}. */
public abstract class ReceiptTableStore implements Store {
    protected abstract ReceiptTable receipts(Database database);

    @Override
    public boolean addChecksums(Database database) {
        return receipts(database).addChecksums(session -> {});
    }

    @Override
    public final void replaceReceipts(Database database, List<BatchId> removed, List<Receipt> stored) {
        receipts(database).replace(removed, stored);
    }

    @Override
    public final boolean packReceipts(Database database, String table, int member) {
        return receipts(database).pack(table, member);
    }

    @Override
    public final void removeReceipts(Database database, List<Receipt> receipts) {
        receipts(database).removeUnchanged(receipts);
    }

    @Override
    public final void awaitCommits(Database database) {
        receipts(database).awaitCommits();
    }

    @Override
    public final Optional<Receipt.Totals> receiptTotals(
            Database database, String table, int member, long afterRowId, long fromMicros, long toMicros) {
        return receipts(database).totals(table, member, afterRowId, fromMicros, toMicros);
    }

    @Override
    public final Optional<Receipt> receipt(Database database, BatchId batch) {
        return receipts(database).find(batch);
    }

    @Override
    public final List<Receipt> receiptsWithHash(Database database, String table, String hash) {
        return receipts(database).withHash(table, hash);
    }

    @Override
    public final List<Receipt.Change> changes(Database database, long afterSequence, int limit) {
        return receipts(database).changes(afterSequence, limit);
    }

    @Override
    public long lastSequence(Database database) {
        return receipts(database).lastSequence();
    }

    @Override
    public final long lastBatchId(Database database, int member) {
        return receipts(database).lastBatchId(member);
    }

    @Override
    public final Map<Integer, Long> lastRowIds(Database database, String table) {
        return receipts(database).lastRowIds(table);
    }

    @Override
    public final List<Receipt> receiptsAfter(Database database, String table, int member, long rowId, int limit) {
        return receipts(database).after(table, member, rowId, limit);
    }

    @Override
    public final List<Receipt> receiptsBefore(Database database, int member, long batchId, int limit) {
        return receipts(database).before(member, batchId, limit);
    }
}
