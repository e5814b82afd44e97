package tarn.operator.write;

import java.util.List;
import tarn.api.load.IngestRequest;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Receipt;
import tarn.kit.receipt.RemainingRows;
import tarn.kit.receipt.RetryNotes;
import tarn.operator.batch.BatchReceipts;
import tarn.operator.batch.LoadRequest;

/** Decides whether a load repeats an earlier batch. A file whose rows are all gone is new again, but a retry never is. */
final class DuplicateDetector {
    private final DatabaseCatalog databases;
    private final String dbms;

    DuplicateDetector(DatabaseCatalog databases, String dbms) {
        this.databases = databases;
        this.dbms = dbms;
    }

    /**
     * Stages a load as a duplicate if it is one, and returns whether it did.
     *
     * @throws TarnException if its key came before with other bytes, or the earlier rows cannot be read
     */
    boolean addIfDuplicate(LoadRequest load, PendingTableWrite tableWrite) {
        if (tableWrite.containsHash(load.hash())) {
            load.setRemainingRows(load.batch().rowCount());
            tableWrite.addDuplicate(load, List.of());
            return true;
        }
        List<Receipt> earlier = databases.receiptsWithHash(dbms, load.table(), load.hash());
        if (earlier.stream().anyMatch(receipt -> BatchReceipts.reusesKey(load.batch(), receipt))) {
            throw IngestRequest.keyReused(dbms + "." + load.table());
        }
        RemainingRows rows = new RemainingRows(databases, dbms, load.table());
        boolean mayHaveLostRows = rows.mayHaveLostRows();
        long remaining = mayHaveLostRows
                ? earlier.stream().mapToLong(rows::of).sum()
                : load.batch().rowCount();
        boolean retry = earlier.stream()
                .anyMatch(receipt -> RetryNotes.isRetry(load.batch().request(), receipt));
        if (!earlier.isEmpty() && (remaining > 0 || retry || !mayHaveLostRows)) {
            load.setRemainingRows(remaining);
            tableWrite.addDuplicate(load, earlier);
            return true;
        }
        if (mayHaveLostRows) {
            // The receipt of a gone copy may have been swept here, and still be at a replica.
            tableWrite.noteSeenRows();
        }
        return false;
    }
}
