package tarn.query.engine.task;

import java.util.List;
import tarn.api.data.TableProperties;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.ScanReport;

/**
 * The outcome of a task, which follows its blocks.
 *
 * @param unreached replicas that the node cannot reach and the sender has not tried yet. If there are any, no block was
 *     sent.
 * @param member the node's member id for a schema request; otherwise 0
 * @param cluster for a schema request, the cluster that replicates the database; empty if the database is not
 *     replicated
 * @param properties for a schema request, those of the table
 */
public record FragmentTaskResult(
        ScanReport report, List<UnheardMember> unreached, int member, String cluster, TableProperties properties) {
    static FragmentTaskResult of(ScanReport report) {
        return new FragmentTaskResult(report, List.of(), 0, "", TableProperties.NONE);
    }
}
