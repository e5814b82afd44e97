package tarn.query.engine.fanout;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import tarn.api.data.Schema;
import tarn.api.ledger.UnheardMember;
import tarn.query.engine.task.QualifiedTableName;

/** The sites that a query goes to, and the merged schema of its tables. */
final class QueryRoute {
    private final Map<String, QuerySite> sites = new LinkedHashMap<>();
    private final List<UnheardMember> unheard = new ArrayList<>(0);
    private Schema schema = Schema.EMPTY;

    /** Adds a table to the site with this key, and creates that site if it is new. */
    QuerySite addTable(String key, Supplier<QuerySite> newSite, QualifiedTableName table) {
        QuerySite site = sites.computeIfAbsent(key, missing -> newSite.get());
        site.tables().add(table);
        return site;
    }

    void addColumns(Schema columns) {
        schema = schema.columns().isEmpty() ? columns : schema.merge(columns);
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
