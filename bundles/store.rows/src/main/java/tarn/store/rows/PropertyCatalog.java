package tarn.store.rows;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import tarn.api.data.TableProperties;
import tarn.jdbc.SqlSession;
import tarn.store.rows.sql.NulEscaping;

/** Every table's properties, in {@code tarn$property}. A database gets that table with its first property. */
final class PropertyCatalog {
    private static final String TABLE = "tarn$property";

    private PropertyCatalog() {}

    /** The entries of each table that has some. */
    static Map<String, Map<String, String>> load(SqlSession session) throws SQLException {
        Map<String, Map<String, String>> tables = new HashMap<>();
        if (session.hasTable(TABLE)) {
            session.queryList("SELECT table_name, name, value FROM tarn$property", row -> {
                Map<String, String> entries = tables.computeIfAbsent(row.getString(1), table -> new HashMap<>());
                entries.put(String.valueOf(row.getString(2)), NulEscaping.decode(String.valueOf(row.getString(3))));
                return entries;
            });
        }
        return tables;
    }

    static void update(SqlSession session, String table, TableProperties before, TableProperties after)
            throws SQLException {
        if (before.equals(after)) {
            return;
        }
        if (!session.hasTable(TABLE)) {
            session.execute("""
                    CREATE TABLE tarn$property (
                        table_name TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (table_name, name))
                    """);
        }
        for (Map.Entry<String, String> entry : before.entries().entrySet()) {
            if (!after.entries().entrySet().contains(entry)) {
                session.update("DELETE FROM tarn$property WHERE table_name = ? AND name = ?", table, entry.getKey());
            }
        }
        for (Map.Entry<String, String> entry : after.entries().entrySet()) {
            if (!before.entries().entrySet().contains(entry)) {
                session.update(
                        "INSERT INTO tarn$property VALUES (?, ?, ?)",
                        table,
                        entry.getKey(),
                        NulEscaping.encode(entry.getValue()));
            }
        }
    }
}
