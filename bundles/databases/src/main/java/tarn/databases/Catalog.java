package tarn.databases;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.store.Database;
import tarn.api.store.Databases;
import tarn.kit.Suggestions;

/** Finds the tables that a command names, on this node and in the ledger. */
record Catalog(Databases databases, BuiltIns builtIns, Topology topology) {
    List<String> storedDatabases() {
        return databases.connected().stream().map(Database::name).toList();
    }

    boolean isLocal(String dbms) {
        return builtIns.find(dbms).isPresent() || storedDatabases().contains(dbms);
    }

    /** One local table, which must exist, or all of a database's. */
    Set<String> localTables(String dbms, Optional<String> table) {
        table.ifPresent(name -> localSchema(dbms, name));
        return table.map(Set::of).orElseGet(() -> new TreeSet<>(databases.tables(dbms)));
    }

    Schema localSchema(String dbms, String table) {
        return databases.schema(dbms, table).orElseThrow(() -> unknown(dbms, table, databases.tables(dbms)));
    }

    /** The columns that the ledger and this node know between them. */
    Schema schema(String dbms, String table) {
        Optional<Schema> published = topology.schema(dbms, table);
        if (published.isEmpty()) {
            Set<String> elsewhere = published().get(dbms);
            if (elsewhere != null && !isLocal(dbms)) {
                throw unknown(dbms, table, elsewhere);
            }
            return localSchema(dbms, table);
        }
        Optional<Schema> local = isLocal(dbms) ? databases.schema(dbms, table) : Optional.empty();
        return published.get().merge(local.orElse(Schema.EMPTY));
    }

    Map<String, Set<String>> published() {
        return topology.tables();
    }

    private static TarnException unknown(String dbms, String table, Set<String> known) {
        return new TarnException(
                ErrorCode.UNKNOWN_TABLE,
                "Database '%s' has no table '%s' on this node.%s To list them, run: get tables where dbms = %1$s"
                        .formatted(dbms, table, Suggestions.hint(table, known)));
    }
}
