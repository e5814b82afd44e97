package tarn.api.replication;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.ledger.UnheardMember;
import tarn.api.query.Expr;
import tarn.api.store.RowSegment;
import tarn.api.wiring.ProvidedBy;

/** Copies commits to the cluster's other members, and tells queries whether this member's rows are complete. */
@ProviderType
@ProvidedBy("tarn.ha")
public interface Replication {
    /**
     * The {@linkplain tarn.api.ledger.NetworkTopology#origins origin id} under which to number new rows of some tables.
     * It is a new one if a replica may hold other rows under the numbers that would come next.
     */
    int originFor(String dbms, Collection<String> tables);

    /**
     * Appends this member's segments here and then on every replica that can be reached. An empty segment makes the
     * replicas catch up to its {@code row_id}. If it has a receipt, that replaces theirs. A failure means
     * that nothing was stored.
     *
     * @param stored run on this thread once the rows are stored here; it must not fail. The next commit may then begin:
     *     its rows are stored while these are being copied, and are copied after them.
     * @return how many members hold all of the rows, this one included
     */
    int commit(String dbms, List<RowSegment> segments, Runnable stored);

    /**
     * Has a change to a table stored here, and then copies it to every replica that can be reached.
     *
     * @param store given the origin id to log the change under
     */
    void commitChange(String dbms, String table, IntConsumer store);

    /** The high-water marks of a table that every member is known to have reached. */
    Map<Integer, Long> commonMarks(String dbms, String table);

    /** Sends this node's drops to the replicas that can be reached. The others get them when they return. */
    void propagateDrops();

    /**
     * Whether this member may answer for its cluster's rows of a table just now.
     *
     * @param relayed the members whose rows of the table have just been {@linkplain ReplicaRelayProtocol relayed} here
     */
    Completeness completeness(String dbms, String table, Set<Integer> relayed);

    /** A filter that selects the rows that every member has; empty if every member has all rows. */
    Optional<Expr> committedRowsFilter(String dbms, String table);

    /**
     * What a member's answer might lack.
     *
     * @param behind why it is known to lack rows; empty if it is not
     * @param unreached the replicas that it cannot ask
     */
    record Completeness(Optional<String> behind, List<UnheardMember> unreached) {}
}
