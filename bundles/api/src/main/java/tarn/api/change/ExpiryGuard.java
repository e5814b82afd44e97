package tarn.api.change;

import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.store.DropRecord;

/** Whiteboard: keeps what must outlive the rows that retention, the storage limit or a dropped partition removes. */
@ConsumerType
public interface ExpiryGuard {
    /** The latest time, up to {@code cutoffMicros}, before which retention may remove a table's rows. */
    long limitCutoff(String dbms, String table, long cutoffMicros);

    /**
     * Runs {@code removal} once what must outlive the range's rows is stored. It is called with no lock held.
     *
     * @throws tarn.api.error.TarnException if that cannot be stored, and then the rows stay
     */
    void guardRemoval(String dbms, String table, DropRecord.PartitionRange range, Runnable removal);
}
