package tarn.operator.write;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.Limits;
import tarn.api.store.DatabaseCatalog;
import tarn.operator.batch.StampedRows;

/** Looks up each table's column types, and checks a batch against them and the node's limits. */
public final class LoadSchemas {
    private final DatabaseCatalog databases;
    private final NetworkTopology topology;
    private final Limits limits;
    private final Map<List<String>, MergedSchema> cache = new ConcurrentHashMap<>();

    private record MergedSchema(Schema local, Schema published, Schema merged) {}

    public LoadSchemas(DatabaseCatalog databases, NetworkTopology topology, Limits limits) {
        this.databases = databases;
        this.topology = topology;
        this.limits = limits;
    }

    /** The schema of a write of some columns to a table: with the system columns, and the table's time column. */
    static Schema ofWrite(Schema userColumns, Schema table) {
        return new Schema(Column.SYSTEM)
                .merge(userColumns.withProperties(userColumns.properties().withTimeColumnOf(table.properties())));
    }

    /** A table's schema, merged from this node and the ledger, without the system columns. */
    public Schema knownSchema(String dbms, String table) {
        Schema local = localSchema(dbms, table).orElse(Schema.EMPTY);
        Schema published = topology.schema(dbms, table).orElse(Schema.EMPTY);
        List<String> key = List.of(dbms, table);
        if (local.columns().isEmpty() && published.columns().isEmpty()) {
            cache.remove(key);
            return Schema.EMPTY;
        }
        MergedSchema cached = cache.get(key);
        if (cached == null
                || !cached.local().equals(local)
                || !cached.published().equals(published)) {
            cached = new MergedSchema(local, published, StampedRows.userColumns(local.following(published)));
            cache.put(key, cached);
        }
        return cached.merged();
    }

    public Optional<Schema> localSchema(String dbms, String table) {
        try {
            return databases.schema(dbms, table);
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.DATABASE_NOT_CONNECTED) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** The table's schema once a batch has joined it. */
    Schema widen(String name, Schema current, Schema batch) {
        if (current.equals(batch)) {
            return current;
        }
        if (SchemaConflicts.wasAltered(current, batch)) {
            throw changedMeanwhile(name, "it was altered or dropped");
        }
        // Every table that is born here records its time column, since one without is taken for a table of 0.2.0.
        Schema widened = current.merge(
                batch.hasFixedTimeColumn()
                        ? batch.withProperties(batch.properties().withTimeColumn(batch.timeColumn()))
                        : batch);
        SchemaConflicts.find(current, batch, widened).ifPresent(conflict -> {
            throw changedMeanwhile(name, conflict);
        });
        int columns = widened.columns().size();
        if (columns > limits.columns() && columns > current.columns().size()) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "Table %s would have %d columns, and the limit is %d. Use fewer keys, or raise tarn.limit.columns."
                            .formatted(name, columns, limits.columns()));
        }
        return widened;
    }

    private static TarnException changedMeanwhile(String table, String conflict) {
        return new TarnException(
                ErrorCode.SCHEMA_CHANGED,
                "Table %s changed while these rows were read: %s. Send them again.".formatted(table, conflict));
    }

    /** Refuses a new table if the node is at its limit, counting those that the same commit is about to create. */
    public void checkTableLimit(String name, long pendingTables) {
        long tables = pendingTables
                + databases.connected().stream()
                        .mapToLong(database -> tableCount(database.name()))
                        .sum();
        if (tables >= limits.tables()) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "Cannot create %s: this node has its limit of %d tables. Drop some, or raise tarn.limit.tables."
                            .formatted(name, limits.tables()));
        }
    }

    /** An unreachable database counts as empty, so that it does not stop tables from being created in the others. */
    private int tableCount(String dbms) {
        try {
            return databases.tables(dbms).size();
        } catch (TarnException unavailable) {
            return 0;
        }
    }
}
