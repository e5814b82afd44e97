package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.SchemaCodec;
import tarn.jdbc.SqlSession;

/**
 * Reads and writes the SQLite table {@code catalog}, which holds each table's name and schema. No rows can be found
 * without it, so it is stored twice.
 */
public final class CatalogTable {
    private static final List<String> COPIES = List.of("catalog", "catalog_copy");

    private CatalogTable() {}

    public record TableDefinition(int id, String name, Schema schema) {}

    /** Reads every table's definition, from whichever copy has it intact. */
    public static List<TableDefinition> readTables(ChunkFile file) {
        boolean hasChecksums = file.hasChecksums();
        List<VerifiedRows<TableDefinition>> copies = new ArrayList<>();
        for (String copy : hasChecksums ? COPIES : COPIES.subList(0, 1)) {
            copies.add(file.read(session -> read(session, copy, hasChecksums)));
        }
        Map<String, TableDefinition> tables = new LinkedHashMap<>();
        copies.forEach(copy ->
                copy.values().forEach(table -> tables.merge(table.name(), table, CatalogTable::mergeDefinitions)));
        if (copies.stream().noneMatch(copy -> copy.finished() && copy.rowsRead() <= tables.size())) {
            throw file.damaged("its list of tables cannot be read", null);
        }
        if (copies.stream().anyMatch(copy -> !copy.isIntact() || !copy.equals(copies.get(0)))) {
            file.recordFault("one copy of its list of tables is wrong");
        }
        return List.copyOf(tables.values());
    }

    public static void saveTable(SqlSession session, TableDefinition table) throws SQLException {
        byte[] columns = encode(table.schema());
        for (String copy : COPIES) {
            session.update(
                    "INSERT OR REPLACE INTO " + copy + " VALUES (?, ?, ?, ?)",
                    table.id(),
                    table.name(),
                    columns,
                    checksum(table.id(), table.name(), columns));
        }
    }

    public static void dropTable(SqlSession session, int table) throws SQLException {
        for (String copy : COPIES) {
            session.update("DELETE FROM " + copy + " WHERE id = ?", table);
        }
    }

    static VerifiedRows<TableDefinition> read(SqlSession session, String copy, boolean hasChecksums)
            throws SQLException {
        String sql = "SELECT id, name, columns, %s FROM %s ORDER BY id"
                .formatted(ChunkFileFormat.checksumColumn(hasChecksums), copy);
        return VerifiedRows.readFromBothEnds(session, sql, row -> {
            long id = row.getLong(1);
            String name = String.valueOf(row.getString(2));
            byte[] columns = VerifiedRows.bytes(row, 3);
            return hasChecksums && row.getLong(4) != checksum(id, name, columns)
                    ? Optional.empty()
                    : Optional.of(new TableDefinition((int) id, name, decode(columns)));
        });
    }

    private static TableDefinition mergeDefinitions(TableDefinition one, TableDefinition other) {
        return one.equals(other) || one.id() != other.id()
                ? one
                : new TableDefinition(one.id(), one.name(), one.schema().merge(other.schema()));
    }

    private static int checksum(long id, String name, byte[] columns) {
        ByteWriter out = new ByteWriter();
        out.writeText(name);
        out.writeBytes(columns, 0, columns.length);
        return RowChecksum.TABLE.of(out.toArray(), id);
    }

    private static byte[] encode(Schema schema) {
        ByteWriter out = new ByteWriter();
        SchemaCodec.write(out, schema);
        return out.toArray();
    }

    /** An entry of 0.2.0 ends after its columns. */
    private static Schema decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        List<Column> columns = SchemaCodec.readColumns(in);
        return in.position() < bytes.length ? new Schema(columns, SchemaCodec.readProperties(in)) : new Schema(columns);
    }
}
