package tarn.api.store;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.command.Cancellation;
import tarn.api.data.BlockSink;
import tarn.api.query.Fragment;
import tarn.api.wiring.ProvidedBy;

/**
 * The node's databases by name. It routes each call to the database's store. Two are built in and read only:
 * {@code almgm} shows the receipts, and {@code blockchain} the policies. A name that is not connected gives
 * {@code DATABASE_NOT_CONNECTED}.
 *
 * <p>Scans leave out the batches that are {@linkplain Receipt#HELD_UNTIL held back}.
 */
@ProviderType
@ProvidedBy("tarn.databases")
public interface DatabaseCatalog extends Storage<String> {
    /** Each node has its own system databases. They are neither replicated nor published in the ledger. */
    Set<String> SYSTEM_DATABASES = Set.of("almgm", "blockchain", "system_query");

    /** The databases that are kept in a store, by name. The built-in ones are not among them. */
    List<Database> connected();

    /**
     * Connects a database on the default store, unless one of that name is connected.
     *
     * @throws tarn.api.error.TarnException {@code DATABASE_NOT_CONNECTED} if a user has disconnected it
     */
    void ensureConnected(String name);

    /**
     * For each member, the last {@code row_id} that this node has stored in a table, even if that row has been dropped.
     * Answered from memory.
     */
    Map<Integer, Long> highWaterMarks(String database, String table);

    /**
     * Stores segments that follow on from the {@link #highWaterMarks} in one transaction, and tells the ledger that
     * this cluster holds their tables. One thread at a time may append a member's rows to a table.
     *
     * <p>A table may have one segment of rows and one of changes. Changes are passed over unless they follow on and
     * the rows that they name are here. Rows that a primary key replaces are deleted by a further change.
     *
     * @param origin asked for the origin id of that change, if there is one
     * @return the segments to send to the replicas, that change included
     */
    List<RowSegment> append(String database, List<RowSegment> segments, IntSupplier origin);

    /** Logs and applies a change that replication itself calls for. The replicas fetch it. */
    void edit(String database, String table, int origin, RowEdit edit);

    /** The {@link Receipt#COUNTER} with which an origin's next rows outrank all that a table has. */
    long nextCounter(String database, String table, int origin);

    /** Runs changes so that a {@link #scan} sees all of them or none. New scans wait meanwhile. */
    void runAtomically(String database, Runnable changes);

    /** A scan that includes the batches that are held back. */
    void scanIncludingHeldBack(String database, Fragment fragment, Cancellation cancellation, BlockSink sink);

    /** The drops made here or on a replica, without those that a later drop covers. */
    List<DropRecord> drops();

    List<DropRecord> drops(String database, String table);

    /**
     * Applies a replica's drop unless it is known here, and returns whether it was new. The ledger is left alone: the
     * replica may have made the table again since.
     */
    boolean applyDrop(DropRecord dropRecord);
}
