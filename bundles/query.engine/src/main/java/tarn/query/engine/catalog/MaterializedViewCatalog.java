package tarn.query.engine.catalog;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.NetworkTopology;
import tarn.api.query.MaterializedView;
import tarn.api.store.DatabaseCatalog;
import tarn.query.engine.task.QualifiedTableName;

/**
 * The network's materialized views. A view's table may hear of a change before the ledger does, or after it, so both
 * are asked.
 */
public final class MaterializedViewCatalog {
    private final Ledger ledger;
    private final NetworkTopology topology;
    private final DatabaseCatalog databases;
    private volatile PolicyIndex index = new PolicyIndex(-1, List.of());

    private record PolicyIndex(long revision, List<MaterializedView> views) {}

    MaterializedViewCatalog(Ledger ledger, NetworkTopology topology, DatabaseCatalog databases) {
        this.ledger = ledger;
        this.topology = topology;
        this.databases = databases;
    }

    /** Every query asks this of its tables, so the name of a table is answered without a search. */
    public Optional<MaterializedView> find(QualifiedTableName name) {
        String dbms = name.dbms();
        Optional<MaterializedView> listed = named(name, listed(name).map(MaterializedView::table).stream());
        if (listed.isPresent()
                || topology.schema(dbms, name.table()).isPresent()
                || stored(dbms, name.table()).isPresent()) {
            return listed;
        }
        Set<String> tables = new TreeSet<>(topology.tables().getOrDefault(dbms, Set.of()));
        tables.addAll(isConnected(dbms) ? databases.tables(dbms) : Set.of());
        return named(name, tables.stream());
    }

    /** A view as this node's copy of the ledger has it, which may be out of date. */
    public Optional<MaterializedView> listed(QualifiedTableName name) {
        return inLedger().stream()
                .filter(view -> view.name().equals(name.table()) && view.dbms().equals(name.dbms()))
                .findFirst();
    }

    /** The views that the ledger lists, by database and name. */
    public List<MaterializedView> all() {
        return inLedger().stream()
                .flatMap(view -> find(new QualifiedTableName(view.dbms(), view.name())).stream())
                .sorted(Comparator.comparing(MaterializedView::toString))
                .toList();
    }

    /** The views of one table. */
    public List<MaterializedView> on(String dbms, String table) {
        List<TableProperties> known = Stream.of(stored(dbms, table), topology.schema(dbms, table))
                .flatMap(Optional::stream)
                .map(Schema::properties)
                .toList();
        Stream<MaterializedView> set = known.stream()
                .flatMap(properties -> properties.settings(TableSettings.VIEW_PREFIX).values().stream())
                .flatMap(value -> MaterializedView.ofSetting(value).stream());
        Map<String, MaterializedView> byId = new LinkedHashMap<>();
        Stream.concat(set, inLedger().stream())
                .filter(view -> view.dbms().equals(dbms) && view.table().equals(table))
                .filter(view ->
                        known.stream().noneMatch(properties -> MaterializedView.isDropped(view.id(), properties)))
                .forEach(view ->
                        byId.merge(view.id(), view, (one, other) -> one.revision() >= other.revision() ? one : other));
        return List.copyOf(byId.values());
    }

    /** A table's columns and properties, as a query across the network sees them. */
    public Schema schema(String dbms, String table) {
        Schema published = topology.schema(dbms, table).orElse(Schema.EMPTY);
        return stored(dbms, table).map(own -> own.following(published)).orElse(published);
    }

    public List<MaterializedView> inLedger() {
        long revision = ledger.revision();
        PolicyIndex current = index;
        if (current.revision() != revision) {
            current = new PolicyIndex(revision, MaterializedView.listedIn(ledger));
            index = current;
        }
        return current.views();
    }

    /** Returns what to add to the reply. */
    public String publish(MaterializedView view) {
        return ledger.save(view.toPolicy()) ? "" : ViewCatalog.PENDING;
    }

    /** Returns what to add to the reply. */
    public String withdraw(QualifiedTableName name) {
        String id = MaterializedView.policyId(name.dbms(), name.table());
        return ledger.find(id).isEmpty() || ledger.drop(id) ? "" : ViewCatalog.PENDING;
    }

    private Optional<MaterializedView> named(QualifiedTableName name, Stream<String> tables) {
        return tables.flatMap(table -> on(name.dbms(), table).stream())
                .filter(view -> view.name().equals(name.table()))
                .findFirst();
    }

    Optional<Schema> stored(String dbms, String table) {
        return isConnected(dbms) ? databases.schema(dbms, table) : Optional.empty();
    }

    private boolean isConnected(String dbms) {
        return databases.connected().stream()
                .anyMatch(database -> database.name().equals(dbms));
    }
}
