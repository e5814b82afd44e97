package tarn.databases.change;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.write.DropExecutor;

/** The one {@link ChangeLog} of each table that has been written to. */
public final class ChangeLogs {
    private final DropExecutor drops;
    private final Map<String, Map<String, ChangeLog>> byDatabase = new ConcurrentHashMap<>();

    public ChangeLogs(DropExecutor drops) {
        this.drops = drops;
    }

    /** A database that was disconnected and connected again gets new logs. */
    public ChangeLog of(DatabaseConnection connection, String table) {
        return byDatabase
                .computeIfAbsent(connection.name(), name -> new ConcurrentHashMap<>())
                .compute(
                        table,
                        (name, log) -> log != null && log.connection().equals(connection)
                                ? log
                                : new ChangeLog(connection, table, drops));
    }

    /** Forgets the logs of a database's dropped tables. No write to it may be under way. */
    void retainStored(DatabaseConnection connection) {
        tablesOf(connection).retainAll(connection.store().tables(connection.database()));
    }

    boolean hasDropped(DatabaseConnection connection) {
        return !connection.store().tables(connection.database()).containsAll(tablesOf(connection));
    }

    private Set<String> tablesOf(DatabaseConnection connection) {
        return byDatabase.getOrDefault(connection.name(), new HashMap<>()).keySet();
    }
}
