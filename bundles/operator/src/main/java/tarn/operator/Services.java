package tarn.operator;

import java.time.Duration;
import java.util.List;
import tarn.api.ledger.Topology;
import tarn.api.load.Replication;
import tarn.api.store.Databases;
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
        Topology topology,
        Replication replication,
        RunState run,
        Schemas schemas,
        Thresholds thresholds,
        BatchIds ids,
        Archive archive,
        Statistics statistics,
        Duration patience) {

    /** Stores segments, and returns how many members hold them; 0 on a node that does not replicate. */
    int commit(String dbms, List<Segment> segments) {
        if (switchboard.provides(Replication.class)) {
            return replication.commit(dbms, segments);
        }
        List<Segment> filled = Segment.withRows(segments);
        if (!filled.isEmpty()) {
            databases.append(dbms, filled);
        }
        return 0;
    }
}
