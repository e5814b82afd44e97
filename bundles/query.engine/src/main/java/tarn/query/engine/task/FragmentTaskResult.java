package tarn.query.engine.task;

import java.util.List;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.ScanReport;

/**
 * What a node says once it has sent a task's blocks.
 *
 * @param unreached replicas that the node cannot reach and the asker has yet to try. If there are any, no block was sent.
 * @param member the node's member id, if the task asked for columns; otherwise 0
 * @param cluster in that case, the cluster that replicates the database; empty if the database is the node's own
 */
public record FragmentTaskResult(ScanReport report, List<UnheardMember> unreached, int member, String cluster) {
    static FragmentTaskResult of(ScanReport report) {
        return new FragmentTaskResult(report, List.of(), 0, "");
    }
}
