package tarn.api.store;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Whiteboard: a storage engine. A store opens a database on first use, so its replacement carries on where it
 * left off.
 */
@ConsumerType
public interface Store extends Storage<Database> {
    /** The {@code layout} that it serves: columns or rows. */
    String layout();

    /** Opens the database, creating it if need be, or says why it cannot. */
    void open(Database database);

    void close(Database database);

    /** Closes the database and destroys it. */
    void drop(Database database);

    /** Gives the file system what the database holds but does not use, such as the log of a write that failed. */
    void reclaimSpace(Database database);

    /** Gives checksums to a few of the receipts that an earlier release wrote, and returns whether to call again. */
    default boolean addChecksums(Database database) {
        return false;
    }

    /** Stores some of a member's receipts for a table more compactly, and returns whether to call again. */
    default boolean packReceipts(Database database, String table, int member) {
        return false;
    }

    /** Removes receipts of one member and table, except those whose batches have grown since they were read. */
    void removeReceipts(Database database, List<Receipt> receipts);

    /** Returns once scans see the rows of every receipt that could be read before the call. */
    void awaitCommits(Database database);

    /**
     * Sums up a member's receipts for a table that are past a row and whose times lie in a range, both ends included.
     * Empty if there are none.
     */
    Optional<Receipt.Totals> receiptTotals(
            Database database, String table, int member, long afterRowId, long fromMicros, long toMicros);

    /** A member's receipts whose batch ids are below {@code batchId}, greatest first. Found by index. */
    List<Receipt> receiptsBefore(Database database, int member, long batchId, int limit);
}
