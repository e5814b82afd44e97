package tarn.operator;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.node.Limits;
import tarn.api.store.Databases;

/** The types settled for each table, and the checks that a batch must pass to join one. */
final class Schemas {
    private final Databases databases;
    private final Topology topology;
    private final Limits limits;
    private final Map<List<String>, Settled> cache = new ConcurrentHashMap<>();

    private record Settled(Schema local, Schema published, Schema merged) {}

    Schemas(Databases databases, Topology topology, Limits limits) {
        this.databases = databases;
        this.topology = topology;
        this.limits = limits;
    }

    static Schema withSystemColumns(Schema own) {
        return new Schema(Column.SYSTEM).merge(own);
    }

    /** A table's own columns as this node and the ledger know them. */
    Schema settled(String dbms, String table) {
        Schema local = local(dbms, table).orElse(Schema.EMPTY);
        Schema published = topology.schema(dbms, table).orElse(Schema.EMPTY);
        List<String> key = List.of(dbms, table);
        if (local.columns().isEmpty() && published.columns().isEmpty()) {
            cache.remove(key);
            return Schema.EMPTY;
        }
        Settled known = cache.get(key);
        if (known == null || !known.local().equals(local) || !known.published().equals(published)) {
            List<Column> own = published.merge(local).columns().stream()
                    .filter(column -> !Column.SYSTEM.contains(column))
                    .toList();
            known = new Settled(local, published, new Schema(own));
            cache.put(key, known);
        }
        return known.merged();
    }

    Optional<Schema> local(String dbms, String table) {
        try {
            return databases.schema(dbms, table);
        } catch (TarnException failure) {
            if (failure.code() == ErrorCode.DATABASE_NOT_CONNECTED) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    /** The table's columns once a batch has joined it. */
    Schema grow(String name, Schema settled, Schema batch) {
        if (settled.equals(batch)) {
            return settled;
        }
        Map<String, ColumnType> types = new HashMap<>();
        settled.columns().forEach(column -> types.put(column.name(), column.type()));
        for (Column column : batch.columns()) {
            ColumnType type = types.getOrDefault(column.name(), column.type());
            if (!sameKind(type, column.type())) {
                throw new TarnException(
                        ErrorCode.SCHEMA_CHANGED,
                        "Column '%s' of %s became %s while these rows were read. Send them again."
                                .formatted(column.name(), name, type.sqlName()));
            }
        }
        Schema grown = settled.merge(batch);
        int columns = grown.columns().size();
        if (columns > limits.columns() && columns > settled.columns().size()) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "Table %s would have %d columns, and the limit is %d. Use fewer keys, or raise tarn.limit.columns."
                            .formatted(name, columns, limits.columns()));
        }
        return grown;
    }

    /** Refuses a new table if the node has its fill, counting some that are about to be created. */
    void checkRoomFor(String name, long aboutToBeCreated) {
        long tables = aboutToBeCreated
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

    /** A database whose server is away must not stop tables from being created in the others. */
    private int tableCount(String dbms) {
        try {
            return databases.tables(dbms).size();
        } catch (TarnException unavailable) {
            return 0;
        }
    }

    private static boolean sameKind(ColumnType one, ColumnType other) {
        return one == other || (one.text() == other.text() && (one.text() || (one.numeric() && other.numeric())));
    }
}
