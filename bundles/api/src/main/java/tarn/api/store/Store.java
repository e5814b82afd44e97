package tarn.api.store;

import java.util.List;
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

    /** Gives checksums to a few of the receipts that an earlier release wrote, and returns whether to call again. */
    default boolean addChecksums(Database database) {
        return false;
    }

    /** A member's receipts whose batch ids are below {@code batchId}, greatest first. Found by index. */
    List<Receipt> receiptsBefore(Database database, int member, long batchId, int limit);
}
