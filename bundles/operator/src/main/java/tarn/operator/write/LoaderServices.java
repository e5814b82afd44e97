package tarn.operator.write;

import java.time.Duration;
import java.util.List;
import tarn.api.ledger.NetworkTopology;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.MissingRows;
import tarn.api.replication.Replication;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.RowSegment;
import tarn.api.wiring.Switchboard;
import tarn.kit.load.BufferThresholds;
import tarn.operator.archive.BatchArchiver;
import tarn.operator.batch.BatchIdAllocator;

/**
 * The services and state that the writers of all databases share.
 *
 * @param loadTimeout how long a load waits for its commit to begin
 */
public record LoaderServices(
        Switchboard switchboard,
        DatabaseCatalog databases,
        CommitRecords records,
        NetworkTopology topology,
        Replication replication,
        OperatorRunState runState,
        LoadSchemas schemas,
        BufferThresholds thresholds,
        BatchIdAllocator batchIds,
        BatchArchiver archiver,
        LoadStatistics statistics,
        Duration loadTimeout) {

    /** The origin id under which to number new rows of these tables. */
    int originFor(String dbms, List<String> tables) {
        records.awaitSearch(dbms);
        renewOriginIfRowsMissing(dbms);
        return switchboard.provides(Replication.class) ? replication.originFor(dbms, tables) : topology.origin();
    }

    /** Takes a new origin id if the current one's next row ids belong to missing rows. */
    public void renewOriginIfRowsMissing(String dbms) {
        for (MissingRows rows : records.missing(dbms)) {
            if (Math.abs(rows.origin()) == topology.origin()) {
                topology.renewOrigin();
            }
        }
    }

    /**
     * Stores segments, and returns how many members hold them; 0 on a node that does not replicate. See {@link
     * Replication#commit}.
     */
    public int commit(String dbms, List<RowSegment> segments, Runnable onStored) {
        if (!segments.isEmpty() && switchboard.provides(Replication.class)) {
            return replication.commit(dbms, segments, onStored);
        }
        List<RowSegment> nonEmpty = RowSegment.nonEmpty(segments);
        if (!nonEmpty.isEmpty()) {
            databases.append(dbms, nonEmpty, topology::origin);
        }
        onStored.run();
        return 0;
    }

    /** Passes segments that have receipts and no rows on to the replicas. */
    void replicateReceipts(String dbms, List<RowSegment> segments) {
        if (switchboard.provides(Replication.class)) {
            replication.commit(dbms, segments, () -> {});
        }
    }
}
