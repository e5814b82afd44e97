package tarn.api.ledger;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.data.Schema;
import tarn.api.query.MaterializedView;
import tarn.api.wiring.ProvidedBy;

/**
 * The network's clusters, members and tables, read from this node's copy of the ledger. Changes apply here at once, and
 * are sent to the masters when those can be reached.
 */
@ProviderType
@ProvidedBy("tarn.ledger")
public interface NetworkTopology {
    /** This node's member id. It is never handed out again, even to this node once its home is wiped. */
    int memberId();

    /**
     * The ids under which this home has numbered rows and batches, oldest first. They are its rows' {@code tsd_name},
     * and usually there is just the member id.
     */
    List<Integer> origins();

    /** The last of the {@link #origins}, saved so that rows may be stored under it. */
    int origin();

    /** Picks and saves a new random {@link #origin}. */
    int renewOrigin();

    LedgerState ledgerState();

    /** The cluster that this node is an operator of. A standalone node is a cluster of one. */
    Optional<Cluster> ownCluster();

    List<Cluster> clusters();

    List<Cluster> clustersOf(String dbms, String table);

    /** The names of the network's tables, by database. */
    Map<String, Set<String>> tables();

    /** The network's materialized views. They are not among its {@link #tables}. */
    default List<MaterializedView> materializedViews() {
        return List.of();
    }

    /** The materialized view of a name, if there is one. */
    default Optional<MaterializedView> materializedView(String dbms, String name) {
        return materializedViews().stream()
                .filter(view -> view.dbms().equals(dbms) && view.name().equals(name))
                .findFirst();
    }

    /** A stored table's name in reports. The one with a view's frozen buckets goes by the view's name. */
    default String displayName(String table) {
        return materializedViews().stream()
                .filter(view -> MaterializedView.stateTable(view.id()).equals(table))
                .map(view -> view.name() + " (frozen)")
                .findFirst()
                .orElse(table);
    }

    /** The names of what can be queried as a table, by database: the tables and the materialized views. */
    default Map<String, Set<String>> tablesAndViews() {
        Map<String, Set<String>> names = new TreeMap<>();
        tables().forEach((dbms, tables) -> names.put(dbms, new TreeSet<>(tables)));
        materializedViews()
                .forEach(view -> names.computeIfAbsent(view.dbms(), dbms -> new TreeSet<>())
                        .add(view.name()));
        return names;
    }

    /** All the columns that any cluster has published, system ones first, each with the widest type. */
    Optional<Schema> schema(String dbms, String table);

    /** Records that this node's cluster holds a table with at least these columns. Cheap if that is known. */
    void publishTable(String dbms, String table, Schema schema);

    /** Records a table's columns and settings, whichever clusters hold it. Returns false if that is kept until a master answers. */
    boolean declareTable(String dbms, String table, Schema schema);

    /** Records keys of a published table that have come only as null, and so have no type. Cheap if that is known. */
    void publishUntypedKeys(String dbms, String table, Set<String> keys);

    /** The keys that have only ever been null. A query for one gets nulls, not an error. */
    List<String> untypedKeys(String dbms, String table);

    /**
     * Records that this node's cluster no longer holds a table. The table's policy is dropped when no cluster holds it.
     *
     * @param generation that of the dropped table, which then ends
     */
    void withdrawTable(String dbms, String table, int generation);

    /** The {@linkplain tarn.api.data.TableProperties#generation generation} that a table has, or would be born into. */
    int generation(String dbms, String table);

    /** Makes this node the operator that a policy describes, in place of the one that its flags describe. */
    void adoptOperatorPolicy(String operatorPolicyId);

    /** Whether this copy of the ledger may lack what the masters have. */
    enum LedgerState {
        /** The masters have not been asked since the start. */
        STARTING,
        /** The masters answered the last call, or there are no masters. */
        CURRENT,
        STALE
    }
}
