package tarn.query.engine.fanout;

import tarn.api.net.Address;
import tarn.api.query.ScanReport;
import tarn.query.engine.task.QualifiedTableName;

/** The outcome of asking one node for one table. The error is empty if the node answered. */
public record NodeAttempt(
        String site,
        String node,
        Address address,
        QualifiedTableName table,
        long rows,
        long nanos,
        ScanReport report,
        String error) {}
