package tarn.query.engine.fanout;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import tarn.api.data.Column;
import tarn.api.data.ColumnHistory;
import tarn.api.data.Schema;
import tarn.api.ledger.UnheardMember;
import tarn.query.engine.task.CompanionFolding;
import tarn.query.engine.task.QualifiedTableName;
import tarn.query.engine.task.SiteTimeColumns;

/** The sites that a query goes to, and the merged schema of its tables. */
final class QueryRoute {
    private final Map<String, QuerySite> sites = new LinkedHashMap<>();
    private final List<UnheardMember> unheard = new ArrayList<>(0);
    private final SiteTimeColumns timeColumns = new SiteTimeColumns();
    private final Map<QualifiedTableName, Schema> schemas = new LinkedHashMap<>(2);
    private final Map<String, String> clustersOfNodes = new LinkedHashMap<>(0);
    private Schema schema = Schema.EMPTY;
    private String plannedTimeColumn = "";

    /** Adds a table to the site with this key, and creates that site if it is new. */
    QuerySite addTable(String key, Supplier<QuerySite> newSite, QualifiedTableName table) {
        QuerySite site = sites.computeIfAbsent(key, missing -> newSite.get());
        site.tables().add(table);
        return site;
    }

    /** Adds what the ledger or a node knows of a table. One table's alterations say nothing of another's columns. */
    void addSchema(QualifiedTableName table, Schema known) {
        Schema merged = schemas.merge(table, known, Schema::merge);
        schema = CompanionFolding.withExactText(
                schemas.size() == 1
                        ? merged
                        : schemas.values().stream()
                                .map(Schema::withoutHistory)
                                .reduce(Schema::merge)
                                .orElseThrow());
    }

    /** Adds columns that no table has yet. Call it after the last schema. */
    void addColumns(List<Column> columns) {
        schema = schema.withColumns(columns);
    }

    /** Adds a table's schema as one node has stored it. */
    void addStoredSchema(String node, QualifiedTableName table, Schema stored) {
        addSchema(table, stored);
        timeColumns.add(node, table, stored);
    }

    ColumnHistory historyOf(QualifiedTableName table) {
        return schemas.getOrDefault(table, Schema.EMPTY).properties().history();
    }

    /** The time column of the nodes that were asked, or else the ledger's. */
    String timeColumn() {
        plannedTimeColumn = timeColumns.agreed(this::historyOf).orElseGet(schema::timeColumn);
        return plannedTimeColumn;
    }

    /** The time column that the plan relies on; empty if the planner has not asked for it. */
    String plannedTimeColumn() {
        return plannedTimeColumn;
    }

    /** Notes that a named node, which answers a query for itself, holds a cluster's rows. */
    void addClusterOf(QuerySite site, String cluster) {
        clustersOfNodes.put(site.key(), cluster);
    }

    /** The sites as a change sees them, which goes to a named node's whole cluster. */
    List<TableHolder> holders() {
        return sites.values().stream()
                .map(site -> site.asHolder(clustersOfNodes.getOrDefault(site.key(), site.cluster())))
                .toList();
    }

    List<QuerySite> sites() {
        return List.copyOf(sites.values());
    }

    Schema schema() {
        return schema;
    }

    /** Members that are not known to hold any of the tables, and could not be asked. */
    List<UnheardMember> unheard() {
        return unheard;
    }
}
