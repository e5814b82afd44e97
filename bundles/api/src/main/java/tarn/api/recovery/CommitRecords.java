package tarn.api.recovery;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.data.Block;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.ProvidedBy;

/**
 * Records each database's acknowledged commits outside the database, to detect lost ones. When rows are missing, a
 * search of the replicas and the archive begins, and scans of their tables wait for it to end.
 */
@ProviderType
@ProvidedBy("tarn.databases")
public interface CommitRecords {
    /** The directory for a database's recovery files, which is deleted with it. Empty for a database in memory. */
    Optional<Path> directory(String database);

    /**
     * The missing rows past the {@linkplain DatabaseCatalog#highWaterMarks high-water marks}. Usually answered from
     * memory.
     */
    List<MissingRows> missing(String database);

    /** Whether rows are missing and the search for them has not ended. */
    boolean searching(String database);

    /** Waits for the search to end, but only during its first few seconds. */
    void awaitSearch(String database);

    void endSearch(String database);

    /** Repeats the drops that restoring an older copy of the database has undone. */
    void reapplyDrops(String database);

    /**
     * Repeats the missing changes, as far as they were recorded outside the database.
     *
     * @return whether all that changes have done to the tables with missing ones is known
     */
    boolean reapplyChanges(String database, RestoreStage stage);

    /** What changes have done to a table's rows, also those changes that the database has lost. */
    RecordedChanges changes(String database, String table);

    /**
     * Pushes the new values that updates gave a table's rows, the oldest first. The blocks have the {@link
     * tarn.api.store.RowSet#ID_COLUMNS}, and columns as they are named now.
     */
    void readUpdates(String database, String table, Consumer<Block> reader);

    /** Records rows that stay missing although later ones are about to be restored. */
    void skip(String database, MissingRows rows);

    /** Stops looking for and reporting the rows that are missing, and returns them. */
    List<MissingRows> acceptLoss(String database);
}
