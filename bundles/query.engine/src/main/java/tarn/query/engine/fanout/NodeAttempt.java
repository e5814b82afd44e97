package tarn.query.engine.fanout;

import tarn.api.net.Address;
import tarn.api.query.ScanReport;
import tarn.query.engine.task.QualifiedTableName;

/** How one node answered for one table, or why it did not. */
public record NodeAttempt(
        String site,
        String node,
        Address address,
        QualifiedTableName table,
        long rows,
        long nanos,
        ScanReport report,
        String error) {}
