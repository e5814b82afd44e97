package tarn.query.engine.task;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnHistory;
import tarn.api.net.Address;
import tarn.api.query.Fragment;
import tarn.query.engine.frozen.ViewRead;

/**
 * A request to one node to run a fragment on one table.
 *
 * @param cluster the id of the cluster that the node is to answer for; empty if it answers for itself
 * @param member the id of the member that the sender expects at the address; 0 without a cluster
 * @param address the node's address, as the sender knows it
 * @param allColumns whether the fragment reads every column in the ledger. The node then reports any newer column as a
 *     schema change.
 * @param timeColumn the time column that the plan relies on; empty if it needs none
 * @param history the column history that the fragment's names and types belong to
 * @param foldedColumns see {@link CompanionFolding#foldedColumns}
 * @param fragment null asks for the table's schema, which comes as one row of nulls, or as no row if there is no table
 * @param view the materialized view whose partial groups the fragment makes; null for any other query
 */
public record FragmentTask(
        String dbms,
        String table,
        String cluster,
        int member,
        Address address,
        boolean committed,
        MemberCoverage members,
        boolean allColumns,
        String timeColumn,
        ColumnHistory history,
        Set<String> foldedColumns,
        @Nullable Fragment fragment,
        @Nullable ViewRead view) {

    /**
     * The ids of the cluster's members whose rows the answer must hold.
     *
     * @param all empty if the sender cannot relay rows
     * @param relayed those whose rows the sender has just relayed to the node
     * @param unheard those that the sender cannot reach either, and will name in its reply
     */
    public record MemberCoverage(Set<Integer> all, Set<Integer> relayed, Set<Integer> unheard) {
        public static final MemberCoverage NONE = new MemberCoverage(Set.of(), Set.of(), Set.of());

        boolean isUntried(int member) {
            return !all.isEmpty() && !relayed.contains(member) && !unheard.contains(member);
        }
    }

    public static FragmentTask forSchema(QualifiedTableName table, Address address) {
        return new FragmentTask(
                table.dbms(),
                table.table(),
                "",
                0,
                address,
                false,
                MemberCoverage.NONE,
                false,
                "",
                ColumnHistory.EMPTY,
                Set.of(),
                null,
                null);
    }
}
