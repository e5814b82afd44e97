package tarn.api.recovery;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.ProvidedBy;

/**
 * What each database has acknowledged, recorded outside it, and what of that it has lost. Once rows are found missing, a
 * search for them begins, and scans of their tables wait for it to end.
 */
@ProviderType
@ProvidedBy("tarn.databases")
public interface CommitRecords {
    /** Where to keep what helps to restore a database. It goes when that is dropped. Empty for one in memory. */
    Optional<Path> directory(String database);

    /** The rows past the {@linkplain DatabaseCatalog#highWaterMarks holdings} that are missing. Usually answered from memory. */
    List<MissingRows> missing(String database);

    /** Whether rows are missing and the search for them has not ended. */
    boolean searching(String database);

    /** Waits for the search to end, but only during its first few seconds. */
    void awaitSearch(String database);

    void endSearch(String database);

    /** Drops again what an older copy of the database has brought back. */
    void reapplyDrops(String database);

    /** Records rows that stay missing although later ones are about to be restored. */
    void skip(String database, MissingRows rows);

    /** Stops looking for and reporting the rows that are missing, and returns them. */
    List<MissingRows> acceptLoss(String database);
}
