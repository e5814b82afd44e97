package tarn.api.store;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;

/**
 * The reads and writes that every database supports. Any number of threads may call at once. A scan sees a state that
 * was committed, with every write that had returned when it began, and does not hold up writers.
 *
 * @param <D> how the database is named
 */
@ConsumerType
public interface Storage<D> {
    /** A live view, answered from memory: it may change as tables are created or dropped. */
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

    /**
     * Rewrites a table's rows, replaces its schema and stores the receipts, in one transaction. The caller holds back
     * other writes to the table meanwhile. A table that does not exist is created.
     */
    void alter(D database, String table, ColumnRewrite rewrite, List<Receipt> receipts);

    /** Removes a table with its rows and receipts, and gives the space back. */
    void dropTable(D database, String table);

    /** Removes some receipts and stores others, in one transaction. Sequence numbers are not used again. */
    void replaceReceipts(D database, List<BatchId> removed, List<Receipt> stored);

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

    /** Whether a table has lost receipts that may yet be restored, so that a file without one may be stored already. */
    default boolean awaitsReceipts(D database, String table) {
        return false;
    }

    /** A random text chosen when the database was created, which tells it from an earlier one of the same name. */
    String incarnation(D database);

    /**
     * Writes a consistent copy to a new file while rows keep arriving.
     *
     * @return false if the database lives on a server, which has its own means of backup
     */
    boolean backup(D database, Path file);

    /** Reads everything from disk, not from a cache, and checks it as far as the store can. */
    default VerificationResult verify(D database, Cancellation cancellation) {
        Map<String, Long> rows = new TreeMap<>();
        List<DamageReport> found = new ArrayList<>(damage(database));
        for (String table : tables(database)) {
            List<Expr> columns = schema(database, table).orElse(Schema.EMPTY).columns().stream()
                    .map(Expr::column)
                    .toList();
            Fragment all = new Fragment(table, null, new Fragment.Select(columns, List.of(), Fragment.Select.ALL));
            rows.put(table, 0L);
            try {
                scan(database, all, cancellation, block -> {
                    rows.merge(table, (long) block.rows(), Long::sum);
                    return true;
                });
            } catch (TarnException failure) {
                cancellation.check();
                rows.remove(table);
                found.add(new DamageReport(
                        table, "Cannot read table %s.%s. %s".formatted(database, table, failure.getMessage())));
            }
        }
        return new VerificationResult(rows, found);
    }

    /** The damage that has been found and is not repaired yet. Answered from memory. */
    default List<DamageReport> damage(D database) {
        return List.of();
    }

    /**
     * Reads some columns of the rows that meet a condition, skipping the damaged ones.
     *
     * @return whether none was skipped
     */
    default boolean scanReadable(D database, String table, Expr condition, List<Column> columns, BlockSink sink) {
        List<Expr> outputs = columns.stream().map(Expr::column).toList();
        Fragment.Select select = new Fragment.Select(outputs, List.of(), Fragment.Select.ALL);
        scan(database, new Fragment(table, condition, select), new Cancellation(), sink);
        return true;
    }

    /**
     * Repairs the known {@link #damage}, each piece in one transaction. What cannot be repaired stays as it is.
     *
     * @param discard whether to give up the damaged rows that the source lacks
     */
    default List<RepairResult> repair(D database, RepairSource source, boolean discard) {
        return List.of();
    }
}
