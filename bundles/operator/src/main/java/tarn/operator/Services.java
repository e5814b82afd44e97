package tarn.operator;

import java.time.Duration;
import java.util.List;
import tarn.api.ledger.Topology;
import tarn.api.load.Replication;
import tarn.api.store.CommitRecords;
import tarn.api.store.Databases;
import tarn.api.store.MissingRows;
import tarn.api.store.Segment;
import tarn.api.wiring.Switchboard;
import tarn.kit.Thresholds;

/**
 * What the writers of all databases share.
 *
 * @param patience how long a load waits for its commit to begin
 */
record Services(
        Switchboard switchboard,
        Databases databases,
        CommitRecords records,
        RecentCommits recent,
        Topology topology,
        Replication replication,
        RunState run,
        Schemas schemas,
        Thresholds thresholds,
        BatchIds ids,
        Archive archive,
        Statistics statistics,
        Duration patience) {

    /** The id under which to number new rows of some tables. */
    int originFor(String dbms, List<String> tables) {
        records.awaitSearch(dbms);
        avoidMissing(dbms);
        return switchboard.provides(Replication.class) ? replication.originFor(dbms, tables) : topology.origin();
    }

    /** Takes a new origin id if the next row ids of the present one belong to rows that are missing. */
    void avoidMissing(String dbms) {
        for (MissingRows rows : records.missing(dbms)) {
            if (rows.origin() == topology.origin()) {
                topology.renewOrigin();
            }
        }
    }

    /**
     * Stores segments, and returns how many members hold them; 0 on a node that does not replicate. See {@link
     * Replication#commit}.
     */
    int commit(String dbms, List<Segment> segments, Runnable stored) {
        if (!segments.isEmpty() && switchboard.provides(Replication.class)) {
            return replication.commit(dbms, segments, stored);
        }
        List<Segment> filled = Segment.withRows(segments);
        if (!filled.isEmpty()) {
            databases.append(dbms, filled);
        }
        stored.run();
        return 0;
    }

    /** Passes segments that have receipts and no rows on to the replicas. */
    void share(String dbms, List<Segment> segments) {
        if (switchboard.provides(Replication.class)) {
            replication.commit(dbms, segments, () -> {});
        }
    }
}
