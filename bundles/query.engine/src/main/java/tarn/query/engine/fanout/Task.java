package tarn.query.engine.fanout;

import org.jspecify.annotations.Nullable;
import tarn.api.net.Address;
import tarn.api.query.Fragment;

/**
 * What one node is asked about one table.
 *
 * @param cluster the id of the cluster that the node is to answer for; empty if it answers for itself
 * @param member the member of that cluster that the asker means; 0 without a cluster
 * @param address the node, as the asker knows it
 * @param fragment null asks for the table's columns, which come as one row of nulls, or no row if there is no table
 */
public record Task(
        String dbms,
        String table,
        String cluster,
        int member,
        Address address,
        boolean committed,
        @Nullable Fragment fragment) {}
