package tarn.api.change;

import java.util.List;
import java.util.OptionalLong;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.data.Column;
import tarn.api.ledger.UnheardMember;
import tarn.api.store.RowSet;
import tarn.api.wiring.ProvidedBy;

/** Commits changes to the tables of this node's cluster. */
@ProviderType
@ProvidedBy("tarn.databases")
public interface TableChanges {
    /**
     * Commits a change in one transaction, creating the table if need be, and copies it to the replicas that can be
     * reached. The others get it when they return. A change whose id was applied before is not applied again.
     *
     * @throws tarn.api.error.TarnException if nothing was changed
     */
    ChangeOutcome commit(String dbms, String table, TableChange change);

    /** How many rows the change with this id changed; empty if this member has not applied it in the last 30 days. */
    OptionalLong applied(String dbms, String table, String id);

    /** The rows of which a copy from before this member's changes is wrong in some of these columns, or must not return. */
    RowSet staleRows(String dbms, String table, List<Column> columns);

    /**
     * What a change did.
     *
     * @param rows those deleted or updated, or removed because a new primary key found a later row with their key
     * @param repeated whether it had been applied before
     * @param unseen the members that could not be asked, and may hold rows that the change did not see
     */
    record ChangeOutcome(long rows, boolean repeated, List<UnheardMember> unseen) {}
}
