package tarn.ha.state;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.ledger.NetworkTopology;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.Write;
import tarn.ha.protocol.ReplicatedTable;

/**
 * Settles the properties that members chose differently while they were parted. Every member applies the same rules, so
 * they agree without coordination. No row changes. Nothing else may append to the database during a call.
 */
record PropertyReconciler(DatabaseCatalog databases, NetworkTopology topology) {
    /** A member of 0.2.0 records no time column whatever the table, so that counts least. */
    private static final Comparator<Optional<String>> TIE_BREAK =
            Comparator.<Optional<String>, Boolean>comparing(Optional::isEmpty).thenComparing(name -> name.orElse(""));

    /**
     * Takes a replica's time column if it is the better one. Also takes the entries that the ledger has and this member
     * lacks, as it does if it stored the table while it ran 0.2.0.
     *
     * @param remote the identity of the time column that the replica's table was born with
     */
    void reconcile(ReplicatedTable table, Optional<String> remote) {
        Schema own = databases.schema(table.dbms(), table.table()).orElse(null);
        Schema published = topology.schema(table.dbms(), table.table()).orElse(null);
        if (own == null || published == null || !own.properties().hasSameHistory(published.properties())) {
            return;
        }
        TableProperties properties = own.properties();
        Optional<String> offered = remote.flatMap(properties::nameOf);
        boolean adopt = isBetter(
                        remote,
                        properties.birthTimeColumn(),
                        published.properties().birthTimeColumn())
                && (remote.isEmpty() || offered.flatMap(own::find).isPresent());
        TableProperties chosen =
                adopt ? remote.map(TableProperties.NONE::withTimeColumn).orElse(TableProperties.NONE) : properties;
        Schema reconciled = own.withProperties(
                properties.merge(published.properties().columnMarks()).withTimeColumnOf(chosen));
        override(table, own, reconciled.properties());
        if (!reconciled.timeColumn().equals(own.timeColumn())) {
            LoggerFactory.getLogger(PropertyReconciler.class)
                    .warn(
                            "The time column of {} is now '{}', as on its replica. It was '{}' on this member.",
                            table,
                            reconciled.timeColumn(),
                            own.timeColumn());
        }
    }

    /** The ledger's choice wins, because later sites follow it. */
    private static boolean isBetter(Optional<String> remote, Optional<String> local, Optional<String> published) {
        return !local.equals(published) && (remote.equals(published) || TIE_BREAK.compare(remote, local) < 0);
    }

    /** Of two companions of a column the longer name wins: on some member a sent column had the shorter one first. */
    void reconcileCompanions(ReplicatedTable table, TableProperties remote) {
        Map<String, String> offered = remote.companions();
        if (offered.isEmpty()) {
            return;
        }
        databases
                .schema(table.dbms(), table.table())
                .filter(own -> own.properties().hasSameHistory(remote))
                .ifPresent(own -> {
                    TableProperties longer = TableProperties.NONE;
                    for (Map.Entry<String, String> companion : offered.entrySet()) {
                        if (own.properties()
                                .companionOf(companion.getKey())
                                .filter(name ->
                                        name.length() < companion.getValue().length())
                                .isPresent()) {
                            longer = longer.withCompanion(companion.getKey(), companion.getValue());
                        }
                    }
                    override(table, own, longer.merge(own.properties()));
                });
    }

    private void override(ReplicatedTable table, Schema own, TableProperties reconciled) {
        if (!reconciled.equals(own.properties())) {
            databases.write(table.dbms(), List.of(Write.ofProperties(table.table(), reconciled)));
        }
    }
}
