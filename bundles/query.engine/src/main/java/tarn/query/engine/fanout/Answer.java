package tarn.query.engine.fanout;

import tarn.api.net.Address;
import tarn.api.query.ScanReport;

/** How one node answered for one table, or why it did not. */
public record Answer(
        String site,
        String node,
        Address address,
        TableName table,
        long rows,
        long nanos,
        ScanReport report,
        String error) {}
