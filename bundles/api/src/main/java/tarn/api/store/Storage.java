package tarn.api.store;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;

/**
 * What can be done with a database. Any number of threads may call at once. A scan sees a state that was committed, with
 * every write that had returned when it began, and does not hold up writers.
 *
 * @param <D> how the database is named
 */
@ConsumerType
public interface Storage<D> {
    /** Answered from memory, with no copy, so it may go on to show tables that are created or dropped. */
    Set<String> tables(D database);

    /** Answered from memory, since every load and query asks. */
    Optional<Schema> schema(D database, String table);

    /** Commits all of the writes in one transaction, on disk when this returns, or none of them. */
    void write(D database, List<Write> writes);

    /** Pushes a fragment's result. A table that does not exist has no rows. */
    ScanReport scan(D database, Fragment fragment, Cancellation cancellation, BlockSink sink);

    /**
     * Deletes the rows that meet a condition and stores the receipts, in one transaction, then gives the space back.
     *
     * @param condition made of comparisons between columns and constants
     */
    long delete(D database, String table, Expr condition, List<Receipt> receipts);

    /** Removes a table with its rows and receipts, and gives the space back. */
    void dropTable(D database, String table);

    Optional<Receipt> receipt(D database, BatchId batch);

    /** The receipts of a table that have this hash, found by index. */
    List<Receipt> receiptsWithHash(D database, String table, String hash);

    /** The receipts stored or replaced after a point in the order of changes, oldest first. */
    List<Receipt.Change> changes(D database, long afterSequence, int limit);

    /** The greatest sequence number handed out so far; 0 if none. */
    long lastSequence(D database);

    /** The greatest batch id that this database holds a receipt for from a member; 0 if none. Found by index. */
    long lastBatchId(D database, int member);

    /** For each member that has receipts for a table, the greatest {@code lastRowId} among them. Found by index. */
    Map<Integer, Long> lastRowIds(D database, String table);

    /** A member's receipts for a table whose {@code lastRowId} is past a row, in that order. Found by index. */
    List<Receipt> receiptsAfter(D database, String table, int member, long rowId, int limit);

    /** A random text chosen when the database was created, which tells it from an earlier one of the same name. */
    String incarnation(D database);

    /**
     * Writes a consistent copy to a new file while rows keep arriving.
     *
     * @return false if the database lives on a server, which has its own means of backup
     */
    boolean backup(D database, Path file);
}
